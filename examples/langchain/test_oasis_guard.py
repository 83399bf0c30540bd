import unittest

from langchain_core.tools import tool
from oasis_guard import Oasis


class GuardTest(unittest.TestCase):
    def test_only_allowed_and_approved_calls_run(self):
        ran = []

        @tool
        def bash(command: str) -> str:
            """Notes the command without running it."""
            ran.append(command)
            return "done"

        oasis = Oasis("--profile", "quiet")
        guarded = oasis.guard(bash, approve=lambda prompt: "sudo ls" in prompt)
        answers = [guarded.invoke({"command": command}) for command in ["ls 한글", "sudo ls", "cat .env", "rm -rf /"]]
        oasis._process.kill()
        answers.append(guarded.invoke({"command": "ls"}))

        self.assertEqual(ran, ["ls 한글", "sudo ls"])
        for answer, expected in zip(answers, ["done", "done", "declined", "Refused", "could not judge"], strict=True):
            self.assertIn(expected, answer)
