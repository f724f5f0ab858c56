from django.conf import settings
from django.db import models


class Policy(models.Model):
    holder = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=100)
    starts_on = models.DateField()

    def __str__(self) -> str:
        return self.name


class Repairer(models.Model):
    code = models.CharField(max_length=10, unique=True)
    name = models.CharField(max_length=100)
    town = models.CharField(max_length=100)


class Claim(models.Model):
    policy = models.ForeignKey(Policy, models.PROTECT)
    happened_on = models.DateField("date of the incident")
    description = models.TextField("what happened")
    repairer = models.ForeignKey(Repairer, models.PROTECT, null=True, blank=True)
    iban = models.CharField("IBAN", max_length=34, blank=True, help_text="Where we should pay.")


class Item(models.Model):
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="items")
    what = models.CharField(max_length=100)
    cost = models.DecimalField(max_digits=8, decimal_places=2)
