"""The embedded database: a real PostgreSQL that lives and dies with the gateway."""

from gateway.postgres.folders import default_data_dir, make_data_dir
from gateway.postgres.programs import find_programs
from gateway.postgres.server import embedded_postgres

__all__ = ["default_data_dir", "embedded_postgres", "find_programs", "make_data_dir"]
