"""Posterior draws in files that other tools read and write: CSV and ArviZ's netCDF."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from betting.arrays import Floats
from betting.errors import InputError, choices
from betting.records import cells
from betting.records.files import check_readable, replacing, write_text
from betting.records.names import name_key
from betting.records.tables import Source, Table, format_rows, read_table

NETCDF = ".nc"
INDEX_COLUMNS = ("", "chain", "draw", ".chain", ".draw", ".iteration")
MAX_STRENGTH = 1e5


def read_draws(source: Source, variable: str = "strength") -> tuple[list[str], Floats]:
    """Return the competitors, and their one-leg log-strengths with shape (draws, competitors)."""
    if isinstance(source, str | Path) and Path(source).suffix == NETCDF:
        label, (names, strength) = str(source), _from_netcdf(Path(source), variable)
    else:
        table = read_table(source)
        label, (names, strength) = table.source, _from_table(table)
    if not strength.size or not (np.abs(strength) <= MAX_STRENGTH).all():
        raise InputError(f"{label}: needs at least one draw, and only finite log-strengths.")
    uses = Counter(map(name_key, names))
    if twice := [name for name in names if uses[name_key(name)] > 1]:
        raise InputError(f"{label}: {twice[0]} has two columns. Remove one.")
    return names, strength


def write_draws(
    path: Path, names: Sequence[str], strength: Floats, scalars: Mapping[str, Floats], chains: int
) -> None:
    """Write strengths as CSV or, to a `.nc` path, with the scalars as an ArviZ posterior."""
    if path.suffix != NETCDF:
        write_text(path, format_rows([names, *strength.astype(str).tolist()]))
        return
    import xarray

    shape = (chains, len(strength) // chains)
    posterior = xarray.Dataset(
        {"strength": (("chain", "draw", "competitor"), strength.reshape(*shape, -1))}
        | {name: (("chain", "draw"), values.reshape(shape)) for name, values in scalars.items()},
        coords={"chain": range(shape[0]), "draw": range(shape[1]), "competitor": list(names)},
    )
    with replacing(path) as scratch:
        posterior.to_netcdf(scratch, group="posterior", engine="h5netcdf")


def _from_table(table: Table) -> tuple[list[str], Floats]:
    names, columns = [], []
    for title, key, texts in zip(
        table.header, table.keys, zip(*table.rows, strict=True), strict=False
    ):
        if key not in INDEX_COLUMNS and any(map(cells.NUMBER.fullmatch, texts)):
            names.append(title)
            columns.append(_numbers(table, key, texts))
    return names, np.array(columns).T


def _numbers(table: Table, key: str, texts: Sequence[str]) -> Floats:
    with suppress(ValueError):
        if np.isfinite(values := np.array(texts, float)).all():
            return values
    return np.array(table.required(key, cells.number))  # slower, but it names a bad cell


def _from_netcdf(path: Path, variable: str) -> tuple[list[str], Floats]:
    import xarray

    check_readable(path)
    try:
        posterior = xarray.load_dataset(path, group="posterior", engine="h5netcdf")
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: not an ArviZ file with a posterior group ({error}).") from None
    if variable not in posterior:
        hint = choices(variable, map(str, posterior.data_vars))
        raise InputError(f"{path}: no variable {variable!r}; set --variable. {hint}")
    values = posterior[variable]
    others = [name for name in values.dims if name not in ("chain", "draw")]
    if len(others) != 1 or values[others[0]].dtype.kind not in "OUT":
        raise InputError(
            f"{path}: {variable} needs chain, draw and one dimension labelled with competitors' "
            "names. Add those as coords."
        )
    names = [str(name) for name in values[others[0]].to_numpy()]
    return names, values.transpose(..., others[0]).to_numpy().reshape(-1, len(names)).astype(float)
