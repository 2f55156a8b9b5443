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
