"""From the tarball to a site's installed tree. These tests build, so they are slow."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BINDCHECK, MPICC, SOURCE, mpiexec, needs, needs_mpi, report_of, run

BUILD = Path(BINDCHECK).parent
JOBS = f"-j{len(os.sched_getaffinity(0))}"
COMPLETION = Path("/usr/share/bash-completion/bash_completion")
MODULES = Path("/usr/share/modules/init/bash")
AS_A_USER = (
    ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
)


def succeed(*command, **options):
    done = run(*command, timeout=1200, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def tarball():
    succeed("make", "-C", BUILD, "dist")
    return max(BUILD.glob("bindcheck-*.tar.gz"), key=os.path.getmtime)


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """Installed under a DESTDIR, and then moved."""
    place = tmp_path_factory.mktemp("site")
    succeed("make", "-C", BUILD, "install", f"DESTDIR={place}/stage")
    return (place / "stage/usr/local").rename(place / "moved here")


def test_distcheck_passes():
    output = succeed(
        "make",
        "-C",
        BUILD,
        JOBS,
        "distcheck",
        f"DISTCHECK_CONFIGURE_FLAGS=MPICC={MPICC}",
        env={"MPIEXEC": "", "TOPOLOGIES": "/nonexistent", "VERBOSE": 1},
    )
    assert "PASS: tests/e2e/run" in output and "archives ready for distribution" in output


def copy_library(name, prefix):
    """Gives the system's library another home, as a site's own build would have."""
    directory = Path(succeed("pkg-config", "--variable=libdir", name).strip())
    (prefix / "lib/pkgconfig").mkdir(parents=True)
    for library in directory.glob(f"lib{name}.so*"):
        shutil.copy(library, prefix / "lib")
    (prefix / f"lib/pkgconfig/{name}.pc").write_text(
        f"Name: {name}\nDescription: a copy\nVersion: 2.14\nLibs: -L{prefix}/lib -l{name}\n"
    )


def test_the_tarball_builds_as_a_user_without_autoconf(tarball):
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        home = Path(scratch)
        home.chmod(0o777)
        shutil.copy(tarball, home / "source.tar.gz")
        for library in ["hwloc", "jansson"]:
            copy_library(library, home / library)
        tools = " ".join(
            f"{tool}=false" for tool in ["ACLOCAL", "AUTOCONF", "AUTOHEADER", "AUTOMAKE"]
        )
        linked = succeed(
            *AS_A_USER,
            "sh",
            "-ec",
            f"""
            tar xf source.tar.gz; cd bindcheck-*
            ./configure -q --prefix={home}/tree --libexecdir={home}/tree/lib/odd MPICC={MPICC}
            make -s {JOBS} install {tools}; cd ..; mv tree elsewhere
            elsewhere/bin/bindcheck; ldd elsewhere/bin/bindcheck""",
            cwd=home,
            env={
                "PKG_CONFIG_PATH": f"{home}/hwloc/lib/pkgconfig:{home}/jansson/lib/pkgconfig",
                "TMPDIR": home,
            },
        )
    assert "1 rank on 1 node" in linked
    assert f"{home}/hwloc/lib/libhwloc" in linked and f"{home}/jansson/lib/libjansson" in linked
    assert "libmpi" not in linked and "omp" not in linked.rpartition("1 rank on")[2]


@needs("git", "autoreconf")
@pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="needs a git checkout")
def test_a_clone_builds():
    succeed("git", "-c", "safe.directory=*", "clone", "-q", f"file://{SOURCE}", "clone")
    succeed(
        "sh", "-ec", f"autoreconf -i; ./configure -q MPICC={MPICC}; make -s {JOBS}", cwd="clone"
    )
    assert report_of("clone/bindcheck")["ranks"]
    assert succeed("git", "status", "--porcelain", cwd="clone") == ""


def configure(*options, **env):
    return run(SOURCE / "configure", f"MPICC={MPICC}", *options, env=env)


def without(package):
    """A pkg-config that has never heard of it."""
    Path("pkg-config").write_text(
        f'#!/bin/sh\ncase "$*" in *{package}*) exit 1; esac\nexec pkg-config "$@"'
    )
    Path("pkg-config").chmod(0o755)
    return f"PKG_CONFIG={Path('pkg-config').resolve()}"


@pytest.mark.parametrize(
    "package, named", [("hwloc", "libhwloc-dev"), ("jansson", "libjansson-dev")]
)
def test_a_missing_library_is_named(package, named):
    done = configure(without(package))
    assert done.returncode != 0 and named in done.stderr


def test_a_missing_mpi_is_named():
    done = configure("MPICC=no-such-mpicc")
    assert done.returncode != 0 and "libmpich-dev" in done.stderr


def test_a_missing_check_only_disables_the_unit_tests():
    done = configure(without("check"))
    assert done.returncode == 0 and "SKIP THE UNIT TESTS" in done.stderr


def test_a_system_without_linuxs_proc_is_refused():
    done = configure("--host=x86_64-apple-darwin20")
    assert done.returncode != 0 and "/proc" in done.stderr


def test_without_apt_the_scripts_name_what_is_missing():
    for tool in ["sh", "dirname"]:
        Path(tool).symlink_to(shutil.which(tool))
    for script in ["demo", "test"]:
        done = run(SOURCE / "scripts" / script, env={"PATH": Path.cwd()})
        assert done.returncode == 1 and "autoreconf" in done.stderr and "hwloc" in done.stderr


@needs_mpi
def test_the_moved_tree_works_through_a_link(moved):
    Path("link").symlink_to(moved / "bin/bindcheck")
    assert len(report_of(*mpiexec("-n", 2), "./link")["ranks"]) == 2
    assert "moved here" in succeed(
        "./link", "run", "--ompt", "--", "printenv", "OMP_TOOL_LIBRARIES"
    )


@needs("man")
@pytest.mark.skipif(not MODULES.exists(), reason="needs Environment Modules")
def test_the_module_file_finds_the_moved_tree(moved):
    found = succeed(
        "bash",
        "-c",
        f'. {MODULES}; module use "$0/share/modulefiles"; module load bindcheck; '
        "type -p bindcheck; man -w bindcheck; module unload bindcheck; ! type -p bindcheck",
        moved,
    )
    assert found.splitlines() == [f"{moved}/bin/bindcheck", f"{moved}/share/man/man1/bindcheck.1"]


@needs("man")
def test_the_man_page_has_no_roff_faults(moved):
    done = run(
        "man", "--warnings=w", "-l", moved / "share/man/man1/bindcheck.1", env={"LC_ALL": "C"}
    )
    assert done.stderr == "" and "EXIT STATUS" in done.stdout and "--app-binds" in done.stdout


@pytest.mark.skipif(not COMPLETION.exists(), reason="needs bash-completion")
@pytest.mark.parametrize(
    "typed, completed",
    [
        ("prev", "preview "),
        ("--fai", "--fail-on "),
        ("--format=ht", "--format=html "),
        ("plan --launcher sl", "--launcher slurm "),
        ("run --om", "--ompt "),
        ("explain overs", "oversubscribed "),
        ("--ignore quota,unb", "quota,unbound "),
        ("--expect wi", "--expect within="),
        ("report sa", "saved.json "),
        ("plan --om", "plan --om"),
    ],
)
def test_tab_completes_in_a_real_bash(moved, typed, completed):
    Path("saved.json").touch()
    Path("rc").write_text(
        f'. {COMPLETION}; . "{moved}/share/bash-completion/completions/bindcheck"\n'
        """bind -x '"\\C-t": printf %s "$READLINE_LINE" >line; exit'"""
    )
    screen, terminal = os.openpty()
    os.write(screen, f"bindcheck {typed}\t\x14".encode())
    subprocess.run(
        ["bash", "--rcfile", "rc", "-i"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        timeout=60,
        start_new_session=True,
        env=os.environ | {"HISTFILE": "/dev/null"},
    )
    os.close(screen)
    os.close(terminal)
    assert Path("line").read_text().endswith(completed)


@needs("reframe")
@pytest.mark.parametrize("threads, passes", [(1, True), (4096, False)])
def test_reframe_passes_a_sound_launch_only(moved, threads, passes):
    done = run(
        "reframe",
        "-c",
        moved / "share/bindcheck/reframe_bindcheck.py",
        "-r",
        "-S",
        f"threads={threads}",
        env={"PATH": f"{moved}/bin:{os.environ['PATH']}"},
    )
    assert (done.returncode == 0) == passes
    assert passes or "oversubscribed" in done.stdout
