"""The REST shapes that the plans' API shares with discovery's."""

from rest_framework import serializers


class PaperSerializer(serializers.Serializer):
    """Describes `Record.as_json` for the schema."""

    paper_id = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    source_id = serializers.CharField(allow_null=True)
    title = serializers.CharField()
    authors = serializers.ListField(child=serializers.CharField())
    year = serializers.IntegerField(allow_null=True)
    hijri_year = serializers.IntegerField(allow_null=True)
    type = serializers.CharField(allow_null=True)
    degree = serializers.CharField(allow_null=True, help_text="Of a thesis: masters or doctoral.")
    venue = serializers.CharField(allow_null=True)
    venue_tier = serializers.CharField(allow_null=True)
    volume = serializers.CharField(allow_null=True)
    issue = serializers.CharField(allow_null=True)
    pages = serializers.CharField(allow_null=True)
    publisher = serializers.CharField(allow_null=True)
    citations = serializers.IntegerField(allow_null=True)
    doi = serializers.CharField(allow_null=True)
    abstract = serializers.CharField(allow_null=True)
    url = serializers.CharField(allow_null=True)
    keywords = serializers.ListField(child=serializers.CharField())
    language = serializers.CharField()
    retracted = serializers.BooleanField()
    fictional = serializers.BooleanField()
    relevance_score = serializers.FloatField(allow_null=True)


class ChosenHitsSerializer(serializers.Serializer):
    hit_ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=10_000, default=list
    )
