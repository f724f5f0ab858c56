from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from claims import views

urlpatterns = [
    path("", views.claim_list, name="claims"),
    path("new", views.new_claim, name="new-claim"),
    path("repairers", views.repairers),
    path("codraft-token", views.codraft_token),
    path("login", LoginView.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
]
