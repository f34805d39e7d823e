"""What `decode` and `forest` do before their first sentence."""

import argparse
import logging
import time
from pathlib import Path

from jointdec.base.errors import Error
from jointdec.base.overwriting import STDOUT, check_outputs
from jointdec.cli.decoding_flags import system_folder
from jointdec.decoding.decisions import check_forcing
from jointdec.decoding.options import Options
from jointdec.decoding.plan import Plan, make_plan, named_models
from jointdec.decoding.run import Run
from jointdec.formats.inputs import Inputs, read_inputs, with_references
from jointdec.formats.lines import check_stdin_once
from jointdec.store.config import read_config
from jointdec.store.resources import Resources

_SLOW_LOAD_SECONDS = 3

log = logging.getLogger("jointdec")


def open_system(arguments: argparse.Namespace, options: Options) -> Resources:
    """Open the system, and make the checks that should not wait for the first line of input."""
    read = [getattr(arguments, name) for name in ("input", "trees", "weights", "force", "glossary")]
    check_stdin_once(*read)
    if arguments.output is not None and Path(arguments.output).is_dir():
        raise Error(f"cannot write {arguments.output}: it is a folder; name a file in it")
    if arguments.force is not None:
        check_forcing(options)
    resources = Resources(system_folder(arguments))
    check_outputs([arguments.output or STDOUT], [read, resources.files, resources.tuned_files])
    named_models(resources, options)
    return resources


def open_inputs(arguments: argparse.Namespace, *, count: bool) -> Inputs:
    inputs = read_inputs(arguments.input, arguments.trees, arguments.input_format, count=count)
    if arguments.force is None:
        return inputs
    language = read_config(system_folder(arguments)).text.get("target_lang")
    return with_references(inputs, arguments.input, arguments.force, language)


def start_run(resources: Resources, options: Options, inputs: Inputs, rules_for: str | None) -> Run:
    plan = make_plan(resources, options, has_trees=inputs.has_trees, rules_for=rules_for)
    origin = plan.weights_origin.removeprefix(f"{resources.folder}/")
    log.info("%s; weights from %s", title(resources, plan), origin)
    started = time.process_time()
    run = Run(resources, plan, learns=True)
    if (seconds := time.process_time() - started) > _SLOW_LOAD_SECONDS and not run.voter:
        log.info("loaded in %.0f s; after `jointdec pack`, a system opens at once", seconds)
    run.check(has_trees=inputs.has_trees)
    return run


def title(resources: Resources, plan: Plan) -> str:
    setting = plan.setting
    system = "the demo" if resources.is_demo else resources.folder.name
    sharing = f", {setting.sharing} sharing" if len(setting.models) > 1 else ""
    return f"{system}: {','.join(setting.models)}{sharing}, {setting.mode}"
