"""Language models behind one interface: embedded, hosted, or scripted for tests."""

from vieraugen.models.connect import connect
from vieraugen.models.model import Exchange, Model, Prompt, Reply, Usage
from vieraugen.models.scripted import ScriptedModel

__all__ = ["Exchange", "Model", "Prompt", "Reply", "ScriptedModel", "Usage", "connect"]
