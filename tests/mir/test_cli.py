# ruff: noqa: E501 - an instruction of MIR is one line
import pytest

from isadef.cli.main import main
from tests.mir.helpers import EXEC, code, function_text

ADD = f"$vgpr0 = V_ADD_U32_e64 $vgpr1, $sgpr0, 0, {EXEC}"
WIDE_AND = "%0:vgpr(s64) = COPY $vgpr0_vgpr1\n%1:vgpr(s64) = G_AND %0, %0\nS_ENDPGM 0, implicit %1"


@pytest.fixture
def command(tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: None)

    def run(body, *arguments):
        (tmp_path / "f.mir").write_text(function_text(body))
        try:
            status = main([*arguments, str(tmp_path / "f.mir")])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run


def test_llc_s_flags_work(command):
    flags = "-march=amdgcn -mcpu=gfx900 -verify-machineinstrs -run-pass none,si-shrink-instructions --check -o -"
    status, out, err = command(ADD, "opt", *flags.split())
    assert (status, code(out), err) == (0, ["$vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr1"], "")


def test_availability_is_checked_only_for_a_processor_that_is_named(command):
    assert command(ADD, "opt", "-run-pass=none", "-verify-machineinstrs")[0] == 0
    status, out, err = command(
        ADD, "opt", "-mcpu=tahiti", "-run-pass=none", "-verify-machineinstrs"
    )
    assert (status, out) == (1, "")
    assert "f.mir:5:3: error[mir.unavailable]: gfx600 has no V_ADD_U32_e64" in err


def test_a_feature_that_the_processor_lacks_gets_a_warning(command):
    flags = "-mcpu=fiji", "-mattr=+wavefrontsize32,-wavefrontsize64", "-run-pass=instruction-select"
    status, out, err = command(
        "%0:vcc(s1) = G_CONSTANT i1 true\nS_ENDPGM 0, implicit %0", "opt", *flags
    )
    assert (status, code(out)[0]) == (0, "%0:sreg_32_xm0_xexec = S_MOV_B32 -1")
    assert "warning: gfx803 does not support +wavefrontsize32" in err


def test_a_function_that_cannot_be_selected_may_be_marked_instead(command):
    assert command(WIDE_AND, "opt", "-run-pass=instruction-select")[0] == 1
    status, out, err = command(
        WIDE_AND, "opt", "-run-pass=instruction-select", "-global-isel-abort=2"
    )
    assert (status, "failedISel:      true" in out, "warning[mir.select]" in err) == (0, True, True)


def test_an_unknown_pass_is_a_wrong_call(command):
    status, _, err = command(ADD, "opt", "-run-pass=si-shrink")
    assert (status, "there is no pass 'si-shrink'" in err) == (2, True)


def test_verify_reads_mir(command):
    assert command(ADD, "verify", "--cpu=gfx900") == (0, "", "")
    status, out, _ = command("$vgpr0 = V_MOV_B32_e32 0", "verify")
    assert (status, "error[mir.implicit]" in out) == (1, True)
    status, out, _ = command(ADD, "verify", "--cpu=gfx900", "--fix")
    assert (status, "post-RA-hazard-rec" in out) == (1, True)


def test_the_options_of_llvms_own_tests(tmp_path, capsys):
    body = f"$vgpr0 = V_DOT4C_I32_I8_e32 $vgpr1, $vgpr1, $vgpr0, {EXEC}"
    (tmp_path / "a.mir").write_text(function_text(f"{body}\n$vgpr2 = V_MOV_B32_e32 $vgpr0, {EXEC}"))
    flags = "-mtriple=amdgpu9.0a -O2 -global-isel=0 -verify-machineinstrs=0 -pass-remarks-missed=x"
    command = ["opt", *flags.split(), "-run-pass", "post-RA-hazard-rec", str(tmp_path / "a.mir")]
    assert main(command) == 0
    assert "S_NOP 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("triple", "status"), [("amdgpu6.00", 1), ("amdgcn", 0), ("other1.0-amd-amdhsa", 0)]
)
def test_only_a_triple_that_names_a_processor_limits_the_opcodes(tmp_path, capsys, triple, status):
    body = f"$vgpr0 = V_ADD_U32_e32 0, undef $vgpr0, {EXEC}"
    (tmp_path / "a.mir").write_text(function_text(body))
    flags = [f"-mtriple={triple}", "-run-pass=none", "-verify-machineinstrs"]
    assert main(["opt", *flags, str(tmp_path / "a.mir")]) == status
    assert ("gfx600" in capsys.readouterr().err) == bool(status)
