package api_test

var _ = allow(
	rule{route: "GET /v1/history/contacts", who: forEveryRole},
	rule{route: "GET /v1/history/contacts", who: forWatchers, path: "/v1/history/contacts?number=5550199"},
	rule{route: "GET /v1/history/contacts/{key}", who: forEveryRole},
	rule{route: "GET /v1/history/contacts/{key}", who: forWatchers, path: "/v1/history/contacts/w"},
	rule{route: "GET /v1/history/contacts/{key}/recording", who: forSupervisors},
	rule{route: "POST /v1/history/erasures", who: forAdmins, body: `{"number": "5550199"}`},
	rule{route: "GET /v1/audit", who: forAdmins},

	rule{route: "GET /v1/reports/queues", who: forWatchers},
	rule{route: "GET /v1/reports/queues", who: forWatchers &^ byScoped, path: "/v1/reports/queues?queue=billing"},
	rule{route: "GET /v1/reports/queues.csv", who: forWatchers},
	rule{route: "GET /v1/reports/agents", who: forWatchers},
	rule{route: "GET /v1/reports/agents.csv", who: forWatchers},
	rule{route: "GET /v1/reports/intervals", who: forWatchers, path: "/v1/reports/intervals?by_queue=true"},
	rule{route: "GET /v1/reports/intervals.csv", who: forWatchers},
	rule{route: "GET /v1/reports/unreturned", who: forWatchers},
	rule{route: "GET /v1/reports/unreturned.csv", who: forWatchers},
	rule{route: "GET /v1/reports/calls", who: forWatchers},
)
