import pytest
from pydantic import TypeAdapter, ValidationError

from gateway.adapter import Expression, MappingError, evaluate, render


def test_a_missing_field_is_false_in_a_condition_and_an_error_in_a_template():
    assert not evaluate("payload.order.id == 1", {"payload": {}})
    with pytest.raises(MappingError, match=r"payload\.order\.id"):
        render("{{ payload.order.id }}", {"payload": {}})


def test_payload_text_is_not_a_template():
    assert render("{{ payload }}", {"payload": "{{ 1 + 1 }}"}) == "{{ 1 + 1 }}"


@pytest.mark.parametrize(("text", "problem"), [("subjct", "unknown name"), ("{{ body }}", "template"), ("(", "syntax")])
def test_a_bad_expression_is_a_config_error(text, problem):
    with pytest.raises(ValidationError, match=problem):
        TypeAdapter(Expression).validate_python(text)


def test_values_print_as_json():
    assert render("{{ payload[0] }} {{ payload[1] }} {{ payload }}", {"payload": [True, 2.0]}) == "true 2 [true, 2.0]"


def test_a_missing_field_is_not_mistaken_for_a_method():
    with pytest.raises(MappingError, match="items"):
        render("{{ payload.items }}", {"payload": {}})
