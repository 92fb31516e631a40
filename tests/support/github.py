"""A stand-in for GitHub that the real `gh` reaches on a Unix socket. Its repo, o/r, is a bare repo on disk.

It answers in GitHub's shapes, and checks no query against GitHub's schema.
"""

import contextlib
import io
import json
import os
import re
import shutil
import socketserver
import subprocess
import tempfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

WHEN, WEB, API = "2026-01-01T00:00:00Z", "https://github.com/o/r", "https://api.github.com/repos/o/r/actions"
REPO = {"id": "R_1", "name": "r", "owner": {"login": "o"}, "defaultBranchRef": {"name": "main"}}
_GIT_ENV = {"PATH": os.environ["PATH"]}


def gh_program():
    return os.environ.get("TALKAK_TEST_GH") or shutil.which("gh")


def check_run(name="test", conclusion="FAILURE", job=6, started=WHEN):
    return {
        "__typename": "CheckRun",
        "name": name,
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "startedAt": started,
        "detailsUrl": f"{WEB}/actions/runs/5/job/{job}",
        "checkSuite": {"workflowRun": {"workflow": {"name": "CI"}}},
    }


def written(key, login, body, association="COLLABORATOR", **more):
    return {"id": key, "author": login and {"login": login}, "authorAssociation": association, "body": body, **more}


def thread(path, line, *comments, resolved=False):
    return {"isResolved": resolved, "isOutdated": False, "path": path, "line": line, "comments": {"nodes": comments}}


class GitHub(socketserver.ThreadingUnixStreamServer):
    def __init__(self, folder):
        super().__init__(str(folder / "socket"), _Handler)
        self.bare, self.config = folder / "r.git", folder / "gh"
        self.pulls, self.requests = [], []
        self.log, self.run_status = "", "completed"
        self.answer = None  # a status and a body for every request
        self.config.mkdir()
        (self.config / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {self.server_address}\n')
        self.log_in()
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", self.bare], check=True, env=_GIT_ENV)

    def log_in(self):
        (self.config / "hosts.yml").write_text("github.com:\n  user: me\n  oauth_token: dummy\n")

    def log_out(self):
        (self.config / "hosts.yml").unlink()

    def become_origin(self, repo):
        """gh reads the remote's URL, and git pushes to the bare repo. It may use no other transport."""
        repo.git("remote", "add", "origin", f"{WEB}.git")
        repo.git("config", "remote.origin.pushurl", self.bare)
        repo.git("config", "protocol.https.allow", "never")
        repo.git("push", "origin", "main")

    def git(self, *arguments):
        command = ["git", "-C", self.bare, "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        done = subprocess.run(command, env=_GIT_ENV, capture_output=True, text=True)
        return done.stdout.strip() if done.returncode == 0 else None

    def add_pull(self, branch, **fields):
        number = len(self.pulls) + 1
        self.pulls.append(
            {"id": f"PR_{number}", "number": number, "url": f"{WEB}/pull/{number}", "state": "OPEN"}
            | {"headRefName": branch, "baseRefName": "main", "headRepositoryOwner": {"login": "o"}}
            | {"checks": [], "reviews": [], "comments": [], "threads": [], "body": ""}
            | fields
        )
        return self.pulls[-1]

    def squash(self, pull):
        head = self.git("rev-parse", pull["headRefName"])
        commit = self.git("commit-tree", "-p", "main", "-m", "Squashed", f"{head}^{{tree}}")
        self.git("update-ref", "refs/heads/main", commit)
        self.git("update-ref", "-d", f"refs/heads/{pull['headRefName']}")
        pull.update(state="MERGED", headRefOid=head, mergeCommit={"oid": commit})
        return commit

    def graphql(self, query, variables):
        if "__type(" in query:  # gh probes for features
            return {alias: {"fields": []} for alias in re.findall(r"(\w+): ?__type\(", query)}
        if "createPullRequest" in query:
            given = variables["input"]
            fields = {key: given[key] for key in ("title", "body", "baseRefName")}
            owner, _, branch = given["headRefName"].rpartition(":")
            fields |= {"isCrossRepository": True, "headRepositoryOwner": {"login": owner}} if owner else {}
            pull = self.add_pull(branch, isDraft=given.get("draft", False), **fields)
            return {"createPullRequest": {"pullRequest": {"id": pull["id"], "url": pull["url"]}}}
        if "pullRequests(" in query:
            branch, states = variables.get("headBranch") or variables["headRefName"], variables.get("states")
            found = [p for p in self.pulls if p["headRefName"] == branch and (not states or p["state"] in states)]
            nodes = [self._pull(pull) for pull in reversed(found)]
            return {"repository": REPO | {"pullRequests": {"nodes": nodes, "totalCount": len(nodes)}}}
        if "reviewThreads(" in query:  # one on each page
            threads, start = self.pulls[variables["number"] - 1]["threads"], int(variables.get("after", 0))
            more = {"hasNextPage": start + 1 < len(threads), "endCursor": str(start + 1)}
            page = {"nodes": threads[start : start + 1], "pageInfo": more}
            return {"viewer": {"login": "me"}, "repository": {"pullRequest": {"reviewThreads": page}}}
        if "pullRequest(" in query:
            return {"repository": {"pullRequest": self._pull(self.pulls[variables["pr_number"] - 1])}}
        return {"repository": REPO | {"viewerPermission": "WRITE"}}

    def rest(self, path, given):
        if found := re.search(r"/pulls/(\d+)$", path):
            self.pulls[int(found[1]) - 1].update(given)
            return {}
        if path.endswith("/runs/5/logs"):
            data = io.BytesIO()
            with zipfile.ZipFile(data, "w") as archive:
                archive.writestr("test/1_checkout.txt", f"{WHEN} Checked out\n")
                archive.writestr("test/2_pytest.txt", "".join(f"{WHEN} {line}\n" for line in self.log.split("\n")))
            return data.getvalue()
        failed = {"status": "completed", "conclusion": "failure"}
        steps = [
            {"name": "checkout", "number": 1, "status": "completed", "conclusion": "success"},
            {"name": "pytest", "number": 2, **failed},
        ]
        job = {"id": 6, "run_id": 5, "name": "test", "steps": steps, **failed}
        run = {"id": 5, "workflow_id": 9, "created_at": WHEN, "jobs_url": f"{API}/runs/5/jobs", **failed}
        ends = {
            "/jobs/6": job,
            "/runs/5/jobs": {"total_count": 1, "jobs": [job]},
            "/runs/5": run | {"status": self.run_status},
            "/workflows/9": {"id": 9, "name": "CI"},
        }
        return next((value for end, value in ends.items() if path.endswith(end)), None)

    def _pull(self, pull):
        rollup = {"contexts": {"nodes": pull["checks"]}} if pull["checks"] else None
        return pull | {
            "headRefOid": pull.get("headRefOid") or self.git("rev-parse", pull["headRefName"]),
            "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": rollup}}]},
            "latestReviews": {"nodes": pull["reviews"]},
            "reviews": {"nodes": pull["reviews"]},
            "comments": {"nodes": pull["comments"]},
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github, path = self.server, self.path.partition("?")[0]
        given = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        github.requests.append((path, given))
        if github.answer:
            status, reply = github.answer
        elif path.endswith("/graphql"):
            status, reply = 200, {"data": github.graphql(given["query"], given.get("variables") or {})}
        else:
            reply = github.rest(path, given)
            status, reply = (404, {"message": "Not Found"}) if reply is None else (200, reply)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/zip" if isinstance(reply, bytes) else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def github_for(user, programs):
    """Give the scratch home `user` a gh, in the folder `programs`, that is logged in to a new stand-in."""
    with tempfile.TemporaryDirectory(prefix="gh-", dir="/tmp") as folder, GitHub(Path(folder)) as github:
        threading.Thread(target=github.serve_forever, args=(0.01,), daemon=True).start()
        settings = f"GH_CONFIG_DIR={github.config} GH_TELEMETRY=false XDG_CACHE_HOME={folder} TMPDIR={folder}"
        (programs / "gh").write_text(f'#!/bin/sh\nHOME={user} {settings} exec {gh_program()} "$@"\n')
        (programs / "gh").chmod(0o755)
        try:
            yield github
        finally:
            # Were it deleted, a late poll would find the machine's own gh, which knows no socket.
            (programs / "gh").write_text("#!/bin/sh\nexit 4\n")
            github.shutdown()
