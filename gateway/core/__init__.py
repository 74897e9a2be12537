"""All the SQL. Functions here take a `Transaction`, and `Core` hands those out."""

from gateway.core.database import Core, Transaction

__all__ = ["Core", "Transaction"]
