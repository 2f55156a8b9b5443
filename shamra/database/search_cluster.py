"""Where the Elasticsearch or OpenSearch cluster is, and how to reach it. Read with the settings."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from shamra.environment import Environment

_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")


@dataclass(frozen=True)
class ClusterConfig:
    url: str = field(repr=False)  # May hold a password.
    arabic_index: str = "shamra-arabic"
    english_index: str = "shamra-english"
    api_key: str = field(default="", repr=False)
    ca_certs: str = ""
    client_cert: str = ""
    client_key: str = ""
    verify_certs: bool = True

    @property
    def aliases(self) -> tuple[str, str]:
        return self.arabic_index, self.english_index


def cluster_config(env: Environment) -> ClusterConfig | None:
    if not (url := env.url("ELASTICSEARCH_URL")):
        return None
    names = {
        "ELASTIC_ARABIC_INDEX": env.text("ELASTIC_ARABIC_INDEX", ClusterConfig.arabic_index),
        "ELASTIC_ENGLISH_INDEX": env.text("ELASTIC_ENGLISH_INDEX", ClusterConfig.english_index),
    }
    for setting, name in names.items():
        if not _INDEX_NAME.fullmatch(name) or len(set(names.values())) == 1:
            env.problems.append((setting, "index", ""))
    files = {
        "ELASTICSEARCH_CA_CERTS": env.text("ELASTICSEARCH_CA_CERTS"),
        "ELASTICSEARCH_CLIENT_CERT": env.text("ELASTICSEARCH_CLIENT_CERT"),
        "ELASTICSEARCH_CLIENT_KEY": env.text("ELASTICSEARCH_CLIENT_KEY"),
    }
    env.problems += [(setting, "file", "") for setting, path in files.items() if path and not Path(path).exists()]
    verify = env.items("ELASTICSEARCH_VERIFY_CERTS", ("true", "false")) != ["false"]
    arabic, english = names.values()
    ca_certs, client_cert, client_key = files.values()
    key = env.text("ELASTICSEARCH_API_KEY")
    return ClusterConfig(url, arabic, english, key, ca_certs, client_cert, client_key, verify)
