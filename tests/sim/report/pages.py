"""What must be true of every generated page."""

import html
import os
import re
import shlex
from contextlib import chdir, redirect_stdout

from sim.cli import main

# An id begins with its stamp, and is no such number.
PYTHON = re.compile(r"\bNone\b|\(['\"\d][^()]*,[^()]*\)|\w+\(\w+=|\b17[0-9]{11}\b(?!-)")


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def commands_on(page):
    return [text_of(each) for each in re.findall(r'class="command"><pre>(.*?)</pre>', page)]


def cards_on(page):
    """Each violation's and hazard's card, by its id."""
    return dict(
        re.findall(r'<section class="card \w+" id="check-(.*?)">(.*?)</section>', page, re.S)
    )


def exit_code(command):
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        return main(shlex.split(command)[1:])


def faults_in(folder, cwd=None):
    """Every broken link, every replay that does not run, and every finding written in Python."""
    pages = {path.name: path.read_text("utf-8") for path in folder.glob("*.html")}
    faults, replays = [], set()
    for name, page in pages.items():
        for link in set(re.findall(r'href="(?!data:)(.*?)"', page)):
            file, _, anchor = link.partition("#")
            there = (folder / (file or name)).exists()
            if not there or (anchor and f' id="{anchor}"' not in pages[file or name]):
                faults.append(f"{name}: {link} leads nowhere")
        for card in cards_on(page).values():
            words = text_of(re.sub(r"<pre>.*?</pre>|<ol.*?</ol>", "", card, flags=re.S))
            faults += [f"{name}: {each}" for each in PYTHON.findall(words)]
        replays.update(each for each in commands_on(page) if each.startswith("sim replay"))
    with chdir(cwd or folder):
        return faults + [f"{each} does not run" for each in replays if exit_code(each) > 1]
