import subprocess
import sys


def test_without_torch_the_command_says_what_to_install():
    program = (
        "import sys; sys.modules['torch'] = None; from jointdec.cli import main;"
        "sys.exit(main(['imagine', 'translate', 'folder']))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 2
    assert "run `pip install torch" in done.stderr
