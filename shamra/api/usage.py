from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from shamra.access import user_of
from shamra.runs.models import UsageLog


class UsageSerializer(serializers.ModelSerializer):
    cost = serializers.FloatField(allow_null=True, help_text="Null while the model's price or the tokens are unknown.")
    estimated_cost = serializers.FloatField(
        allow_null=True, help_text="In place of `cost`, where tokens are estimated."
    )

    class Meta:
        model = UsageLog
        fields = [
            *("id", "created_at", "project_id", "operation", "model"),
            *("tokens_input", "tokens_output", "latency_ms", "success", "error", "cost"),
            *("estimated_input", "estimated_output", "estimated_cost"),
        ]


class UsageList(generics.ListAPIView):
    """The caller's model calls, newest first: one row for each attempt."""

    serializer_class = UsageSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return UsageLog.objects.filter(user=user_of(self.request))
