from typing import Any

from django import forms

from shamra import text


class TextField(forms.CharField):
    def __init__(
        self, label: Any, max_length: int | None, rows: int = 1, required: bool = False, **options: Any
    ) -> None:
        widget = forms.Textarea({"rows": rows, "dir": "auto", "placeholder": " "})  # Lets CSS see that it is empty.
        super().__init__(label=label, max_length=max_length, required=required, widget=widget, **options)

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # No maxlength: a browser would silently cut what is pasted.

    def to_python(self, value: Any) -> str:
        return text.clean(super().to_python(value) or "")
