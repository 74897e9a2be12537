"""Discussions, which only GraphQL reaches."""

from typing import Any

from adapters.github.api import Api
from adapters.github.payloads import Comment

_FIELDS = "databaseId body createdAt author { login __typename }"
_ADD = """mutation($id: ID!, $thread: ID, $body: String!) {
    addDiscussionComment(input: {discussionId: $id, replyToId: $thread, body: $body}) { comment { id } }
}"""
_PARENT = "query($id: ID!) { node(id: $id) { ... on DiscussionComment { replyTo { id } } } }"
_LIST = f"""query($id: ID!, $before: String) {{ node(id: $id) {{ ... on Discussion {{
    comments(last: 100, before: $before) {{
        nodes {{ {_FIELDS} replies(last: 100) {{ nodes {{ {_FIELDS} }} }} }} pageInfo {{ hasPreviousPage startCursor }}
    }}
}} }} }}"""


async def add_comment(api: Api, account: str, discussion: str, thread: dict[str, Any] | None, body: str) -> None:
    first = thread["node_id"] if thread else None
    if thread and thread["is_reply"]:
        node = (await api.graphql(account, _PARENT, id=first)).get("node") or {}
        first = (node.get("replyTo") or {}).get("id", first)
    await api.graphql(account, _ADD, id=discussion, thread=first, body=body)


async def comments_of(api: Api, account: str, discussion: str) -> list[Comment]:
    found: list[Comment] = []
    before = None
    while node := (await api.graphql(account, _LIST, id=discussion, before=before)).get("node"):
        page = node["comments"]
        for first in page["nodes"]:
            found += map(_comment, [first, *(first.get("replies") or {}).get("nodes", [])])
        if not page["pageInfo"]["hasPreviousPage"]:
            break
        before = page["pageInfo"]["startCursor"]
    return found


def _comment(node: dict[str, Any]) -> Comment:
    author = node.get("author") or {}
    is_bot = author.get("__typename") == "Bot"
    # GraphQL leaves out the ending that a bot's login has everywhere else.
    user = {"login": author["login"] + "[bot]" * is_bot, "type": "Bot" if is_bot else "User"} if author else None
    fields = {"id": node.get("databaseId"), "body": node["body"], "created_at": node["createdAt"], "user": user}
    return Comment.read(fields)
