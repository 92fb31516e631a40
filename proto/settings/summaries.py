from typing import Any, Literal

from pydantic import Field, create_model

from talkak.proto.config import Section
from talkak.proto.host.agent_folders import agent_data
from talkak.proto.message import Model


def _agent_settings() -> Any:
    """A model with the keys that depend on which agents there are: `agent`, and `AGENT_model` for each."""
    models = {agent: data.summary_model for agent, data in agent_data().items() if data.summary_model is not None}
    choice = Field(default="auto", description="With `auto`, the first agent that is installed and logged in.")
    fields: dict[str, Any] = {"agent": (Literal["auto", *models], choice)}
    for agent, default in models.items():
        description = f"The model for `{agent}`" + ("." if default else "; empty picks a small one.")
        fields[f"{agent}_model"] = (
            str,
            Field(default=default, min_length=1 if default else 0, description=description),
        )
    return create_model("AgentSettings", __base__=Model, **fields)


class SummarySettings(_agent_settings(), Section):  # type: ignore[misc]
    """Summaries and phrases, which run your own agent CLI when you ask for one."""

    use_api_key: bool = Field(default=False, description="Let jobs use an agent's API key, which is billed by use.")
    seconds: float = Field(default=90, gt=0, le=600, description="How long one job may run.")

    def model_for(self, agent: str) -> str:
        return str(getattr(self, f"{agent}_model"))
