"""The settings of a webhook source."""

from typing import Annotated, Literal

from pydantic import Field, SecretStr, ValidationInfo, field_validator

from gateway.adapter import Lowercase, Secrets, SourceConfig, standard_key


class WebhookConfig(SourceConfig):
    auth: Annotated[Literal["standard", "bearer", "basic", "none"], Lowercase] = "standard"
    secret: Secrets = Field(default=[], validate_default=True)

    @field_validator("secret")
    @classmethod
    def _fits_auth(cls, secrets: list[SecretStr], info: ValidationInfo) -> list[SecretStr]:
        auth = info.data.get("auth")  # absent if it was itself refused
        if auth == "none" and secrets:
            raise ValueError('with auth = "none" the secret would never be checked: remove one of the two')
        if auth not in (None, "none") and not secrets:
            raise ValueError('a secret is required, unless auth = "none"')
        if auth == "standard":
            for secret in secrets:
                _check_standard(secret)
        return secrets


def _check_standard(secret: SecretStr) -> None:
    try:
        standard_key(secret)
    except ValueError as error:
        raise ValueError(f'{error}; for a plain token, set auth = "bearer"') from None
