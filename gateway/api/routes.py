"""Every call that takes a key, and who may make it."""

from gateway.api import deliveries, tasks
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
]
