"""What a restore does to access. The backup's database is a copy of the test's own, so nothing has to be migrated."""

import json
import sqlite3
from contextlib import closing, nullcontext
from itertools import count

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.db import connection, connections, transaction
from django.db.models import TextField
from django.db.models.functions import Cast
from django.test import Client
from django.utils import timezone

from discovery.models import Acquisition
from research_plans.collaboration import members
from research_plans.models import Link, Membership, Project
from shamra.accounts import passwords, services
from shamra.accounts.models import ApiToken, Invitation
from shamra.backups import archives
from shamra.backups import services as backups
from shamra.backups.rows import backed_up
from shamra.errors import Problem
from shamra.runs import parallel
from tests.conftest import ON_POSTGRESQL, invite
from tests.shamra.test_account_pages import NEW, PASSWORD

pytestmark = [pytest.mark.django_db, pytest.mark.database]


@pytest.fixture(scope="session")
def schema(tmp_path_factory, empty_database, django_db_blocker):
    """An SQLite file with every table."""
    folder = tmp_path_factory.mktemp("schema")
    (path := folder / archives.DATABASE).touch()
    with django_db_blocker.unblock():
        if ON_POSTGRESQL:
            with archives._migrated(folder):
                return path
        with closing(sqlite3.connect(path)) as target:
            empty_database.copy.backup(target)
    return path


@pytest.fixture
def back_up(schema, tmp_path, settings, monkeypatch):
    def opened(folder):
        if not (path := folder / archives.DATABASE).stat().st_size:
            path.write_bytes(schema.read_bytes())
        return archives._connected(path)

    def write():
        backups.write(path := tmp_path / f"{next(numbers)}.zip")
        return path

    monkeypatch.setattr(archives, "_migrated", opened)
    # Threads of earlier tests may have left connections open.
    monkeypatch.setattr(backups, "others_are_connected", lambda: False)
    settings.SHAMRA_HOME, numbers = tmp_path, count()
    return write


def restore(path):
    backups.restore(path, True, nullcontext, (said := []).append)
    return "\n".join(said)


@pytest.fixture
def shared(user):
    """A plan with a link for readers, an invitation and an editor."""
    services.owner()
    project = Project.objects.create(owner=user, title="Whale song")
    project.members.create(user=User.objects.create_user("supervisor"), role="editor")
    for role in ("reader", "editor"):
        project.links.create(role=role)
    return project


def test_what_was_revoked_after_the_backup_stays_revoked(back_up, shared, user):
    revoked, kept = services.new_token(user, "revoked"), services.new_token(user)
    invite(note="Withdrawn"), invite(note="Used", places=3)
    user.user_permissions.add(Permission.objects.get(codename="add_invitation"))
    backup = back_up()
    for rows in (ApiToken.objects.filter(name="revoked"), Invitation.objects.filter(note="Withdrawn"), shared.members):
        rows.all().delete()
    shared.links.filter(role="reader").delete()
    user.user_permissions.clear()
    Invitation.objects.update(places=0)
    Project.objects.update(title="A slip")
    for _ in range(2):
        assert "stay revoked: 5" in restore(backup)
        assert Project.objects.get().title == "Whale song"
        assert not services.user_of_token(revoked) and services.user_of_token(kept)
        assert Link.objects.get().role == "editor" and not Membership.objects.exists()
        assert Invitation.objects.get().places == 0 and not user.user_permissions.exists()


def test_a_removed_member_cannot_come_back_by_an_invitation_in_the_backup(back_up, shared):
    backup, member = back_up(), shared.members.get()
    members.remove(shared, member.user_id)
    restore(backup)
    with pytest.raises(Problem, match="before your access"):
        members.accept(member.user, Link.objects.get(role="editor").token)


def test_passwords_roles_and_closed_accounts_stay_as_they_are(back_up, shared, user, pages):
    leaver = User.objects.create_user("leaver", password=PASSWORD, is_staff=True)
    Project.objects.create(owner=leaver, title="Seals")
    welcome, backup = services.welcome_path(), back_up()
    passwords.replace(user, NEW)
    shared.members.update(role="viewer")
    User.objects.filter(username="supervisor").update(is_active=False)
    services.delete_account(leaver)
    Client().get(welcome)
    assert "inactive until you activate them in the admin: leaver" in restore(backup)
    assert Client().login(username="student", password=NEW) and Membership.objects.get().role == "viewer"
    assert {*User.objects.filter(is_active=False).values_list("username", flat=True)} == {"supervisor", "leaver"}
    assert Project.objects.filter(title="Seals").exists()
    assert Client().get(welcome).status_code == 403 and pages.get("/settings/").status_code == 302


def test_the_safety_copy_undoes_a_restore_but_no_revocation(back_up, shared, user, tmp_path):
    earlier, backup = services.new_token(user), back_up()
    later = services.issue_token("newcomer")
    Project.objects.create(owner=user, title="Seals")
    said = restore(backup)
    assert said.index("Accounts: 4. Plans: 2.") < said.index("Accounts: 3. Plans: 1.")
    assert not services.user_of_token(later)
    ApiToken.objects.all().delete()
    restore(*tmp_path.glob("before-restore-*.zip"))
    assert Project.objects.count() == 2 and services.user_of_token(later) and not services.user_of_token(earlier)


def test_a_standby_takes_up_a_later_backups_password(back_up, shared, user):
    first = back_up()
    passwords.replace(user, NEW)
    token, second = services.new_token(user), back_up()
    with transaction.atomic():  # Another machine, with nothing on it.
        for project in Project.objects.all():
            project.delete()
        User.objects.all().delete()
    if not ON_POSTGRESQL:
        connection.cursor().execute("DELETE FROM sqlite_sequence")
    else:
        connection.cursor().execute("SELECT setval(sequencename::text, 1) FROM pg_sequences")
    for backup in (first, second):
        restore(backup)
    assert Client().login(username="student", password=NEW) and services.user_of_token(token)


def test_a_role_that_was_raised_and_lowered_since_a_restore_stays_low(back_up, shared):
    shared.members.update(role="viewer")
    restore(back_up())
    shared.members.update(role="editor")
    backup = back_up()
    shared.members.update(role="viewer")
    restore(backup)
    assert Membership.objects.get().role == "viewer"


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(back_up, shared, user):
    def write():
        with transaction.atomic():
            user.groups.add(Group.objects.create(name=str(timezone.now())))

    def write_before_each_table(execute, sql, *rest):
        if sql.startswith("SELECT") and len(connections.settings) > 1:
            parallel.together([write])
        return execute(sql, *rest)

    with connection.execute_wrapper(write_before_each_table):
        backup = back_up()
    with archives.unpacked(backup, archives.manifest_of(backup)) as alias:
        saved = Group.objects.using(alias).count()
        assert saved == User.groups.through.objects.using(alias).count() <= 1
    assert Group.objects.count() > len(backed_up())


def test_json_that_no_dataclass_accepts_is_still_backed_up_and_restored(user, back_up):
    odd = {"record": {"title": "Whales"}, "issns": [12345678], "unknown": True}
    Acquisition.objects.create(owner=user, found=odd)
    restore(back_up())
    assert json.loads(Acquisition.objects.values_list(Cast("found", TextField()), flat=True).get()) == odd
