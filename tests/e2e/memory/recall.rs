//! `recall`.

use serde_json::json;

use crate::harness::Sandbox;

const NOTES: [&str; 11] = [
    "The engine is written in C++ for speed",
    "The old driver is plain C",
    "Column names use snake_case everywhere",
    "In that case the snake gets longer",
    "Routes live in src/api/routes.ts",
    "Le café est réservé à l'équipe",
    "我们决定使用消息队列和锁处理订单",
    "Filters combine with AND, never with \"OR\"",
    "We chose PostgreSQL because the reports need window functions",
    "Retrying failed payments is limited to three attempts",
    "Перед выкладкой запускаем миграции",
];

#[test]
fn any_text_finds_what_a_person_expects() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    NOTES.iter().for_each(|words| drop(client.note("reference", words)));
    for (query, expected) in [
        ("c++", 0),
        ("snake_case", 2),
        ("snakeCase", 2),
        ("src/api/routes.ts", 4),
        ("cafe equipe", 5),
        ("消息队列", 6),
        ("订单怎么处理？", 6),
        ("锁是什么", 6),
        ("我想了解一下我们之前在讨论这个项目整体架构设计方案的时候关于性能优化方面最后到底有没有提过队列", 6),
        ("AND", 7),
        ("\"OR", 7),
        ("Why did we choose postgres?", 8),
        ("NEAR(window functions) -x col:*", 8),
        ("how often do we retry a payment", 9),
        ("attem", 9),
        ("миграция", 10),
        ("выкладки", 10),
    ] {
        assert_eq!(client.texts(json!({"query": query}))[0], NOTES[expected], "{query}");
    }
    assert_eq!(client.texts(json!({"query": "c++"})).len(), 1);
    for nothing in ["\"", "*", "'; DROP TABLE memories; --", "\0", &"word ".repeat(50_000)] {
        assert_eq!(client.texts(json!({"query": nothing})), [""; 0]);
    }
}

#[test]
fn filters_hold_with_and_without_words() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    client.call("save_scope", json!({"id": "entity.billing"}));
    for (kind, scope) in [("task", "project"), ("decision", "global"), ("task", "entity.billing")] {
        client.call("remember", json!({"kind": kind, "text": format!("invoice {scope}"), "scope": scope}));
    }
    for query in ["", "invoice"] {
        let mut count = |mut filter: serde_json::Value| {
            filter["query"] = json!(query);
            client.texts(filter).len()
        };
        let filters =
            [json!({}), json!({"kind": "task"}), json!({"scope": "all"}), json!({"scope": "all", "limit": 1})];
        assert_eq!(filters.map(&mut count), [2, 1, 3, 1]);
        assert_eq!([json!({"scope": "entity.billing"}), json!({"status": "done"})].map(&mut count), [1, 0]);
    }
}

#[test]
fn reading_creates_no_database() {
    let sandbox = Sandbox::new();
    let mut client = sandbox.serve();
    assert_eq!(client.texts(json!({"query": "anything"})), [""; 0]);
    client.call("boot", json!({}));
    client.call("status", json!({}));
    assert!(!sandbox.path("~/.agentrules/data/agentrules.db").exists());
}
