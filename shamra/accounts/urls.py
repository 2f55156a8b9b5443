from django.contrib.auth.views import LogoutView
from django.urls import path

from shamra.accounts.views import entering, own

urlpatterns = [
    path("sign-in/", entering.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("sign-up/", entering.sign_up, name="sign-up"),
    path("sign-up/<slug:token>/", entering.sign_up, name="sign-up"),
    path("welcome/<str:token>/", entering.welcome, name="welcome"),
    path("password/", own.password, name="password"),
    path("password/forgot/", entering.forgot_password, name="forgot-password"),
    path("password/reset/<uidb64>/<token>/", entering.ResetPassword.as_view(), name="password_reset_confirm"),
    path("settings/", own.account, name="account"),
    path("settings/tokens/<int:pk>/revoke/", own.revoke_token, name="revoke-token"),
    path("settings/delete/", own.delete_account, name="delete-account"),
]
