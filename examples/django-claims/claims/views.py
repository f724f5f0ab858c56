import time

import jwt
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from claims.forms import ClaimForm, ItemFormSet
from claims.models import Claim, Repairer


@never_cache
def codraft_token(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return HttpResponse(status=401)
    now = int(time.time())
    claims = {"sub": request.user.username, "forms": ["*"], "iat": now, "exp": now + 300}
    return HttpResponse(jwt.encode(claims, settings.CODRAFT_EMBED_SECRET, "HS256"), content_type="text/plain")


@login_required
def claim_list(request: HttpRequest) -> HttpResponse:
    return render(request, "claims/list.html", {"claims": Claim.objects.filter(policy__holder=request.user)})


@login_required
@transaction.atomic
def new_claim(request: HttpRequest) -> HttpResponse:
    form = ClaimForm(request.POST or None, user=request.user)
    items = ItemFormSet(request.POST or None, instance=form.instance)
    if form.is_valid() and items.is_valid():
        form.save()
        items.save()
        return redirect("claims")
    return render(request, "claims/new.html", {"form": form, "items": items, "codraft_url": settings.CODRAFT_URL})


@login_required
def repairers(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = Repairer.objects.filter(Q(name__icontains=query) | Q(town__icontains=query) | Q(code__iexact=query))
    return JsonResponse([{"value": one.code, "label": one.name, "description": one.town} for one in found], safe=False)
