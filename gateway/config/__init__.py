"""`taskgate.toml`: its sections, how it is loaded, and what its rules decide."""

from gateway.config.loader import Config, adapter_types, load_config, parse_config
from gateway.config.sections import Address, Flow, Limits, Rule, Smtp, Worker

__all__ = [
    "Address",
    "Config",
    "Flow",
    "Limits",
    "Rule",
    "Smtp",
    "Worker",
    "adapter_types",
    "load_config",
    "parse_config",
]
