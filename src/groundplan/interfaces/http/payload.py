"""The base of what requests carry."""

from pydantic import ConfigDict

from groundplan.core.model import Model


class Payload(Model):
    model_config = ConfigDict(defer_build=False)  # or pydantic warns when FastAPI first uses it
