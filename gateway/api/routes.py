"""Every call that takes a key, and who may make it."""

from gateway.api import deliveries, health, tasks
from gateway.api.call import Route
from gateway.model import Role

ADMIN: frozenset[Role] = frozenset({"admin"})

ROUTES = [
    Route("POST", "/v1/tasks", tasks.create_task, ADMIN, 201),
    Route("GET", "/v1/tasks", tasks.list_tasks, ADMIN),
    Route("GET", "/v1/tasks/{id}", tasks.get_task, ADMIN),
    Route("GET", "/v1/tasks/{id}/updates", tasks.list_updates, ADMIN),
    Route("POST", "/v1/tasks/{id}/subtasks", tasks.create_subtask, ADMIN, 201),
    Route("GET", "/v1/attachments/{id}", tasks.get_attachment, ADMIN),
    Route("GET", "/v1/deliveries", deliveries.list_deliveries, ADMIN),
    Route("GET", "/v1/deliveries/{id}", deliveries.get_delivery, ADMIN),
    Route("GET", "/v1/deliveries/{id}/raw", deliveries.get_raw, ADMIN),
    Route("POST", "/v1/deliveries/{id}/replay", deliveries.replay, ADMIN),
    Route("GET", "/v1/sources", health.list_sources, ADMIN),
    Route("GET", "/v1/jobs", health.list_jobs, ADMIN),
    Route("POST", "/v1/jobs/{id}/retry", health.retry_job, ADMIN),
]
