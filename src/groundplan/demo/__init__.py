"""The worked example. It is an ordinary workspace: the engine knows nothing of it."""

import shlex
import shutil
from pathlib import Path

from groundplan.core.errors import GroundplanError
from groundplan.demo.bank import write_bank

QUESTION = "Which five branches should we prioritise for the next AML audit?"
_TEMPLATE = Path(__file__).parent / "workspace"


def create(folder: Path) -> Path:
    """Write whichever of the demo's files the folder lacks, so that edits are kept. Returns its configuration."""
    config, bank = folder / "groundplan.yaml", folder / "bank.sqlite"
    try:
        ours = (folder / "playbooks" / "aml-audit.yaml").exists()
        if taken := next((path for path in (config, bank) if path.exists() and not ours), None):
            raise GroundplanError(f"{taken} is not the demo's. Choose another folder with --dir.")
        for template in sorted(_TEMPLATE.rglob("*.*"), reverse=True):
            if not (target := folder / template.relative_to(_TEMPLATE)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(template, target)
        if not bank.exists():
            draft = folder / ".bank.partial"
            draft.unlink(missing_ok=True)
            write_bank(draft)
            draft.rename(bank)
    except OSError as error:
        raise GroundplanError(f"The demo cannot be written to {folder}: {error.strerror}.") from None
    return config


def next_steps(program: str, folder: Path) -> str:
    config = f"--config {shlex.quote(str(folder / 'groundplan.yaml'))}"
    return f"""The demo is an ordinary workspace in {folder}. Try:
  {program} report {config}
  {program} ask "{QUESTION}" --no-replan {config}
  {program} ask "Pick three branches for the next AML review" --as north_analyst {config}
  {program} ask "{QUESTION}" --as external_reviewer {config}
  {program} ask "How long are audit reports kept?" {config}
  {program} show --evidence {config}
Change the six months in {folder / "policies" / "audit-policy.md"}, ask again, and the choice changes.
To ask what no playbook covers, add a language model: --model openai:NAME, or anthropic:, google:, ollama:.

On your own files (SQLite, DuckDB, CSV, XLSX, JSON, Parquet, a SQL script or a folder of documents):
  {program} sources sales.sqlite targets.csv
  {program} init sales.sqlite targets.csv
  {program} run playbooks/example.yaml"""
