from datetime import UTC, datetime

import pytest
from pydantic import SecretStr
from standardwebhooks import Webhook

from gateway.adapter import Unauthorized, require_recent, standard_key, standard_signature, verify_token
from gateway.model import Request


def test_standard_signatures_agree_with_the_reference_library():
    expected = Webhook("whsec_a2V5cw==").sign("msg_1", datetime.fromtimestamp(1000, UTC), "{}")
    assert standard_signature(SecretStr("whsec_a2V5cw=="), "msg_1", 1000, b"{}") == expected


@pytest.mark.parametrize("secret", ["a2V5", "whsec_", "whsec_a", "whsec_not base64"])
def test_a_bad_standard_secret(secret):
    with pytest.raises(ValueError, match="base64"):
        standard_key(SecretStr(secret))


@pytest.mark.parametrize("timestamp", ["699", "1301", "nan", "soon"])
def test_a_timestamp_must_be_recent(timestamp):
    with pytest.raises(Unauthorized, match="timestamp"):
        require_recent(timestamp, 1000)


@pytest.mark.parametrize("header", ["Bearer key", "bearer  key", "Basic YW5hOmtleQ=="])
def test_a_token_matches_only_its_secret(header):
    request = Request(b"", {"authorization": header})
    verify_token(request, [SecretStr("other"), SecretStr("key")])
    with pytest.raises(Unauthorized, match="wrong secret"):
        verify_token(request, [SecretStr("other")])
