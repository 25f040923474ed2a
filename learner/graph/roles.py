"""`roles.toml`: the roles that the user has settled."""

from collections.abc import Iterable

import tomli_w

from learner.core.decoding import read_toml
from learner.core.errors import UserError
from learner.graph.abduction import Role
from learner.graph.ontology import Ontology
from learner.graph.refinement import Warn
from learner.kb.atomic import write_file
from learner.kb.folder import KnowledgeBase

ROLES = "roles.toml"
# A role by the two concepts that it joins, in either order.
SettledRoles = dict[frozenset[str], Role]


def checked(ontology: Ontology, role: Role) -> Role:
    """As the ontology spells it."""
    concepts, roles = ontology.concepts, ontology.roles
    subject, name, target = concepts.iri(role.subject), roles.iri(role.name), concepts.iri(role.object)
    role = Role(concepts.of[subject], roles.of[name], concepts.of[target])
    if not ontology.reasoner.can_link([subject], name, [target]):
        raise UserError(f"{' '.join(role)} contradicts the ontology")
    return role


def by_ends(roles: Iterable[Role]) -> SettledRoles:
    return {frozenset((role.subject, role.object)): role for role in roles}


def read_roles(kb: KnowledgeBase) -> list[Role]:
    path = kb.path / ROLES
    if not path.exists():
        return []
    try:
        tables = read_toml(path).get("roles", [])
        return [Role(*(table[key].strip() for key in Role._fields)) for table in tables]
    except (KeyError, TypeError, AttributeError):
        raise UserError(f"{path}: each [[roles]] table needs a subject, a name and an object, in quotes") from None


def settled_roles(kb: KnowledgeBase, ontology: Ontology, warn: Warn) -> SettledRoles:
    """A role that does not fit this ontology is set aside. It stays in the file, for the one that it fits."""
    fitting = []
    for role in read_roles(kb):
        try:
            fitting.append(checked(ontology, role))
        except UserError as error:
            warn(f"the settled role “{' '.join(role)}” in {kb.path / ROLES} is set aside: {error}")
    return by_ends(fitting)


def write_roles(kb: KnowledgeBase, roles: Iterable[Role]) -> None:
    """The caller holds the lock."""
    tables = ("[[roles]]\n" + tomli_w.dumps(role._asdict()) for role in sorted(roles))
    write_file(kb.path / ROLES, ["\n".join(tables).encode()])
