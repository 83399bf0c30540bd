"""Put a LangChain tool behind `oasis check --batch`."""

import json
import subprocess
import threading
from collections.abc import Callable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException


class Oasis:
    """One co-process that judges calls. If it fails, calls are refused."""

    def __init__(self, *flags: str) -> None:
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            ["oasis", "check", "--batch", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def check(self, tool: str, params: dict[str, Any]) -> dict[str, Any]:
        try:
            with self._lock:
                assert self._process.stdin and self._process.stdout
                print(json.dumps({"tool": tool, "params": params}, default=str), file=self._process.stdin, flush=True)
                return dict(json.loads(self._process.stdout.readline()))
        except (OSError, ValueError) as error:
            return {"decision": "block", "prompt": f"OASIS could not judge this call: {error}"}

    def guard(self, tool: BaseTool, approve: Callable[[str], bool]) -> BaseTool:
        """Return `tool`, run only if it is allowed or `approve` accepts the prompt."""

        def run(**params: Any) -> Any:
            answer = self.check(tool.name, params)
            if answer["decision"] == "allow" or (answer["decision"] == "ask" and approve(answer["prompt"])):
                return tool.invoke(params)
            raise ToolException(answer["prompt"] if answer["decision"] == "block" else "OASIS: the owner declined.")

        return StructuredTool.from_function(
            run, name=tool.name, description=tool.description, args_schema=tool.args_schema, handle_tool_error=True
        )
