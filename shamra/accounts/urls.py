from django.contrib.auth.views import LogoutView
from django.urls import path

from shamra.accounts.views import account, sign_in

urlpatterns = [
    path("sign-in/", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("sign-up/", sign_in.sign_up, name="sign-up"),
    path("sign-up/<slug:token>/", sign_in.sign_up, name="sign-up"),
    path("welcome/<str:token>/", sign_in.welcome, name="welcome"),
    path("password/", account.password, name="password"),
    path("password/forgot/", sign_in.forgot_password, name="forgot-password"),
    path("password/reset/<uidb64>/<token>/", sign_in.ResetPassword.as_view(), name="password_reset_confirm"),
    path("settings/", account.account, name="account"),
    path("settings/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke-token"),
    path("settings/delete/", account.delete_account, name="delete-account"),
]
