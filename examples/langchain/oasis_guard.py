"""Put a LangChain tool behind `oasis check --batch`."""

import json
import subprocess
import threading
from collections.abc import Callable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException


class Oasis:
    """One co-process that judges the calls of one conversation. If it fails, calls are refused."""

    def __init__(self, *flags: str) -> None:
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            ["oasis", "check", "--batch", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def _send(self, **line: Any) -> dict[str, Any]:
        try:
            with self._lock:
                assert self._process.stdin and self._process.stdout
                print(json.dumps({"conversation": "chat", **line}, default=str), file=self._process.stdin, flush=True)
                return dict(json.loads(self._process.stdout.readline()))
        except (OSError, ValueError) as error:
            return {"decision": "block", "prompt": f"OASIS could not judge this call: {error}"}

    def hear(self, message: str) -> None:
        """Pass on what the owner typed, so that the recipients in it are known."""
        self._send(owner=message)

    def reset(self) -> None:
        """Start a new conversation."""
        self._send(reset=True)

    def check(self, tool: str, params: dict[str, Any]) -> dict[str, Any]:
        return self._send(tool=tool, params=params)

    def guard(self, tool: BaseTool, approve: Callable[[str], bool]) -> BaseTool:
        """Return `tool`, run only if it is allowed or `approve` accepts the prompt."""

        def observe(params: dict[str, Any], result: Any, failed: bool) -> None:
            answer = self._send(tool=tool.name, params=params, result=result, failed=failed)
            if answer["decision"] == "block":  # what OASIS has not read, the model does not get
                raise ToolException(answer["prompt"])

        def run(**params: Any) -> Any:
            answer = self.check(tool.name, params)
            if answer["decision"] == "block":
                raise ToolException(answer["prompt"])
            if answer["decision"] == "ask" and not approve(answer["prompt"]):
                raise ToolException("OASIS: the owner declined.")
            try:
                result = tool.invoke(params)
            except Exception as error:
                observe(params, str(error), failed=True)
                raise
            observe(params, result, failed=False)
            return result

        return StructuredTool.from_function(
            run, name=tool.name, description=tool.description, args_schema=tool.args_schema, handle_tool_error=True
        )
