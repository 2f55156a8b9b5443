"""The model and the keys that this installation uses: the environment's, or else those entered on the set-up page."""
