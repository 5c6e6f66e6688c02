"""Measured figures beside their limits, printed as the tables of docs/performance.md."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str = ""
    most: float | None = None
    least: float | None = None

    @property
    def is_missed(self) -> bool:
        return (self.most is not None and self.value > self.most) or (
            self.least is not None and self.value < self.least
        )

    def __str__(self) -> str:
        number = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        text = f"{number} {self.unit}".strip()
        if self.is_missed:
            text = f"**{text}**"
        if self.most is not None:
            return f"{text} (≤ {self.most:,g})"
        return text if self.least is None else f"{text} (≥ {self.least:,g})"


@dataclass
class Sheet:
    """One table. A row need not have every column."""

    title: str
    rows: dict[str, dict[str, Figure]] = field(default_factory=dict)

    def missed(self) -> list[str]:
        cells = ((row, column, figure) for row, figures in self.rows.items() for column, figure in figures.items())
        return [f"{self.title}; {row}; {column}: {figure}" for row, column, figure in cells if figure.is_missed]

    def __str__(self) -> str:
        columns = list(dict.fromkeys(column for figures in self.rows.values() for column in figures))
        lines = [[self.title, *columns]]
        lines += ([row, *(str(figures.get(column, "")) for column in columns)] for row, figures in self.rows.items())
        head, *body = (f"| {' | '.join(cells)} |\n" for cells in lines)
        return "".join([head, "|---" * (len(columns) + 1) + "|\n", *body])


def direction(source: str, targets: str, files: int | None = None) -> str:
    text = f"{source.title()} to {' and '.join(targets.title().split(','))}"
    return text if files is None else f"{text}, {files:,} files"
