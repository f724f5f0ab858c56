from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User

from claims.models import Claim, Item, Policy, Repairer


class ClaimForm(forms.ModelForm):
    repairer = forms.ModelChoiceField(
        Repairer.objects.all(),
        to_field_name="code",
        required=False,
        help_text="The code of an approved repairer, such as R-101.",
        error_messages={"invalid_choice": "No approved repairer has this code."},
        widget=forms.TextInput({"data-codraft-lookup": "repairers"}),
    )

    class Meta:
        model = Claim
        fields = ("policy", "happened_on", "description", "repairer", "iban")
        widgets: ClassVar = {
            "happened_on": forms.DateInput({"type": "date"}),
            "description": forms.Textarea({"rows": 3}),
        }

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["policy"].queryset = Policy.objects.filter(holder=user)

    def clean(self) -> None:
        policy, day = self.cleaned_data.get("policy"), self.cleaned_data.get("happened_on")
        if policy and day and day < policy.starts_on:
            self.add_error("happened_on", f"This policy covers nothing before {policy.starts_on:%d %B %Y}.")


ItemFormSet = forms.inlineformset_factory(Claim, Item, fields=("what", "cost"), extra=1, can_delete=False)
