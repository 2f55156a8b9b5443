"""Every change to a plan that is already written. Pages and the API both come through here."""
