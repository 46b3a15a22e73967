"""Schemathesis sends what the OpenAPI schema allows, and what it forbids."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = 15


def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(site, api, user, seed):
    schema = schemathesis.openapi.from_dict(api.get(f"{site.address}/openapi.json").json())
    statuses = set()

    def fuzz(operation):
        session = seed(4)
        ids = {"session_id": session, "message_id": api.items(session)[-1]["id"]}
        cases = st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode])

        @settings(
            max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
        )
        @given(cases, st.booleans())
        def send(case, known):
            # A made-up id stops at the door, so half the requests name a real message.
            for part in (case.query, case.path_parameters, case.body):
                if known and isinstance(part, dict):
                    part.update({name: ids[name] for name in ids.keys() & part.keys()})
            response = case.call(site.address, headers={"x-user": user})
            case.validate_response(
                response, checks=[not_a_server_error, response_schema_conformance]
            )
            statuses.add(response.status_code)

        send()

    for result in schema.get_all_operations():
        fuzz(result.ok())
    assert {200, 400, 404, 422} <= statuses
