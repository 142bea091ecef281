"""The errors that users are meant to read."""


class SteadyTopicsError(ValueError):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


class Question(SteadyTopicsError):
    """An update has stopped, before any change, to ask what was meant.

    `problem` says what was found, and `choices` what each answer would do. To answer, update again with
    `**{question.option: choice}`.
    """

    def __init__(self, problem: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(problem, option, choices)
        self.problem, self.option, self.choices = problem, option, choices

    def __str__(self) -> str:
        flag = f"--{self.option.replace('_', '-')} {'|'.join(self.choices)}"
        effects = " ".join(f"{choice}: {effect}" for choice, effect in self.choices.items())
        return f"{self.problem} Nothing was changed. Give {flag} (in Python, {self.option}=). {effects}"


class Stale(SteadyTopicsError):
    """A change was meant for one version, and the model is now at another."""
