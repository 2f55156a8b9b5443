import pytest

from shamra.environment import Environment, secret_key
from shamra.llm.config import model_config


@pytest.fixture
def environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def read(**values):
        for name, value in {"SHAMRA_HOME": str(tmp_path / "home"), **values}.items():
            monkeypatch.setenv(name, value)
        return Environment()

    return read


def test_the_environment_wins_over_the_working_folder_which_wins_over_the_data_folder(environment, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/.env").write_text("SHAMRA_A=home\nSHAMRA_B=home\nSHAMRA_C=home")
    (tmp_path / ".env").write_text("\ufeffSHAMRA_B=here\r\nSHAMRA_A=here", encoding="utf-8")
    env = environment(SHAMRA_A="process")
    assert [env.text(f"SHAMRA_{name}") for name in "ABC"] == ["process", "here", "home"]


@pytest.mark.parametrize("rest", [b"", b"# SHAMRA_HOME=elsewhere", b"NOTE='\nSHAMRA_MODEL=x'", b"\xff\xfd not text"])
def test_another_projects_file_does_not_count(environment, tmp_path, rest):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/.env").write_text("OPENAI_API_KEY=ours")
    (tmp_path / ".env").write_bytes(
        b"ELASTICSEARCH_URL=http://localhost:1\nOPENAI_BASE_URL=http://localhost:2\n" + rest
    )
    config = model_config(env := environment())
    assert (config.base_url, config.api_key, env.text("ELASTICSEARCH_URL")) == ("https://api.openai.com/v1", "ours", "")
    assert set(env.passed_over) >= {"ELASTICSEARCH_URL", "OPENAI_BASE_URL"}


@pytest.mark.parametrize("kept_in", ["data folder", "environment"])
@pytest.mark.parametrize(
    ("nearby", "key"),
    [
        ("OPENAI_BASE_URL=http://localhost:2/v1", ""),
        ("OPENAI_BASE_URL=http://localhost:2/v1\nOPENAI_API_KEY=its-own", "its-own"),
        ("OPENAI_BASE_URL=http://localhost:1/v1/", "ours"),
        ("OPENAI_BASE_URL=https://api.openai.com/v1", ""),
        ("OPENAI_BASE_URL=\nOPENAI_API_KEY=its-own", "its-own"),
        ("", "ours"),
    ],
)
def test_the_working_folders_address_gets_no_key_from_elsewhere(environment, tmp_path, kept_in, nearby, key):
    (tmp_path / "home").mkdir()
    given = {"OPENAI_API_KEY": "ours"} if kept_in == "environment" else {}
    (tmp_path / "home/.env").write_text("OPENAI_BASE_URL=http://localhost:1/v1\n" + "OPENAI_API_KEY=ours" * (not given))
    (tmp_path / ".env").write_text(f"SHAMRA_MODEL=small\n{nearby}", encoding="utf-16")
    config = model_config(env := environment(**given))
    assert (config.name, config.api_key, bool(env.passed_over)) == ("small", key, not key)


def test_the_working_folder_may_spell_out_the_usual_address(environment, tmp_path):
    (tmp_path / ".env").write_text("SHAMRA_HOME=\nOPENAI_BASE_URL=https://api.openai.com/v1/")
    assert model_config(environment(OPENAI_API_KEY="ours")).api_key == "ours"


def test_the_secret_key_is_private_and_kept(tmp_path):
    key = secret_key(tmp_path / "new")
    assert len(key) > 50 and key == secret_key(tmp_path / "new") != secret_key(tmp_path / "other")
    assert not (tmp_path / "new/secret_key").stat().st_mode & 0o077


AZURE = {"AZURE_OPENAI_ENDPOINT": "https://r.example/", "AZURE_OPENAI_API_KEY": "k", "AZURE_OPENAI_DEPLOYMENT": "d"}


@pytest.mark.parametrize(
    ("values", "url", "cap_field"),
    [
        ({"OPENAI_API_KEY": "k"}, "https://api.openai.com/v1", "max_completion_tokens"),
        ({"OPENAI_BASE_URL": "http://localhost:11434/v1/"}, "http://localhost:11434/v1", "max_tokens"),
        ({"OPENAI_API_KEY": "k", "SHAMRA_MODEL_CAP_FIELD": "max_tokens"}, "https://api.openai.com/v1", "max_tokens"),
        (AZURE, "https://r.example/openai/v1", "max_completion_tokens"),
        ({**AZURE, "AZURE_OPENAI_API_VERSION": "2024-02-01"}, "https://r.example", "max_tokens"),
    ],
)
def test_each_server_gets_its_address_and_cap_field(environment, values, url, cap_field):
    config = model_config(environment(**values))
    assert (config.base_url, config.cap_field) == (url, cap_field)


def test_ollamas_small_context_is_assumed_until_another_is_given(environment):
    assert model_config(environment(OPENAI_BASE_URL="http://localhost:11434/v1")).context == 4096
    assert model_config(environment(SHAMRA_MODEL_CONTEXT="16000")).context == 16000


def test_no_model_is_configured_by_default(environment):
    assert model_config(environment(SHAMRA_MODEL="any")) is None


def test_bad_values_are_collected_by_name(environment):
    env = environment(AZURE_OPENAI_ENDPOINT="r.example", SHAMRA_MODEL_TIMEOUT="soon")
    model_config(env)
    assert {problem[0] for problem in env.problems} == {*AZURE, "SHAMRA_MODEL_TIMEOUT"}


def test_the_effort_is_the_lowest_unless_another_is_named(environment):
    assert model_config(environment(OPENAI_API_KEY="k")).reasoning == "none"
    assert model_config(environment(SHAMRA_MODEL_REASONING="High")).reasoning == "high"
    model_config(env := environment(SHAMRA_MODEL_REASONING="some"))
    assert [problem[0] for problem in env.problems] == ["SHAMRA_MODEL_REASONING"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1256"])
def test_a_file_is_read_however_it_was_saved(environment, tmp_path, encoding):
    (tmp_path / ".env").write_bytes("# العملة\r\nSHAMRA_CURRENCY=د.ج\r\n".encode(encoding))
    assert environment().text("SHAMRA_CURRENCY") == "د.ج"
