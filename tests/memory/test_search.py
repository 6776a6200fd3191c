ENTRIES = [
    "Deployments go through Kubernetes on Tuesdays",
    "The staging database is in config/database.yml",
    "我们的数据库部署在上海",
    "本番環境は東京にあります",
    "배포는서울에서합니다",
    "الخَادِم في دُبَي",
    "Le café ferme à midi",
]


def test_typos_phrases_and_other_scripts(naseem):
    (naseem.data / "memory.md").write_text("".join(f"- {entry}\n" for entry in ENTRIES))

    def found(query):
        return [ENTRIES.index(hit["text"]) for hit in naseem.json("search", query)["hits"]]

    for query, entry in {
        "kuberntes": 0,
        "tuesdya": 0,
        "kuber": 0,
        '"staging database"': 1,
        "config/database.yml": 1,
        "部署": 2,
        "東京": 3,
        "서울": 4,
        "الخادم": 5,
        "دُبي": 5,
        "cafe": 6,
    }.items():
        assert found(query) == [entry], query
    for query in ('"database staging"', "海上", 'NEAR( " * ~ :', "--force", "", "\\"):
        assert found(query) == [], query

    (naseem.data / "memory.md").write_text(f"- {ENTRIES[1]}\n")
    assert found("kubernetes staging") == [1]
