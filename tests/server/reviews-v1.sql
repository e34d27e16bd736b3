-- A reviews file of schema version 1. Every later meshtag must open it: never edit or regenerate it.
BEGIN TRANSACTION;
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    digest TEXT,
    skipped INTEGER NOT NULL DEFAULT 0,
    problems TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO "files" VALUES(1,'search.ris','2026-12-25T16:58:16Z','6daf182ae96b706473a0e36d2efbc58cfe4d7fbbf97e50682a28b4f64b9cb77c',0,'[]');
CREATE TABLE meshtag (schema_version INTEGER NOT NULL);
INSERT INTO "meshtag" VALUES(1);
CREATE TABLE records (
    id INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    citation BLOB NOT NULL,
    suggestions TEXT
);
INSERT INTO "records" VALUES(1,X'83A776657273696F6E01A86369746174696F6E8AA26964A3313031A57469746C65D92142756465736F6E69646520666F7220617374686D6120696E206368696C6472656EA86162737472616374D94E54686520F09D9BBD2067726F7570206F66203430206368696C6472656E207769746820617374686D61207573656420616E20696E68616C65722E204E6F6E652068616420706E65756D6F6E69612EA76A6F75726E616CC0A479656172C0A6736F75726365C0AF696E646578696E675F6D6574686F64C0B17075626C69636174696F6E5F7479706573C0A868656164696E677390A86F726967696E616CC0A86F726967696E616C82A6666F726D6174A3726973A474657874D99F545920202D204A4F55520A544920202D2042756465736F6E69646520666F7220617374686D6120696E206368696C6472656E0A414220202D2054686520F09D9BBD2067726F7570206F66203430206368696C6472656E207769746820617374686D61207573656420616E20696E68616C65722E204E6F6E652068616420706E65756D6F6E69612E0A414E20202D203130310A4E3120202D205368656C662034','{"headings":[{"ui":"D001249","name":"Asthma","score":0.97,"major":true,"qualifiers":[{"name":"drug therapy","score":0.7,"major":true}],"evidence":{"matches":[{"field":"title","start":15,"end":21,"text":"asthma"},{"field":"abstract","start":32,"end":38,"text":"asthma"}],"words":[{"field":"abstract","start":47,"end":54,"text":"inhaler","weight":0.4}],"similar":["12345"]}},{"ui":"D006801","name":"Humans","score":0.95,"major":false,"qualifiers":[],"evidence":{"matches":[{"field":"title","start":25,"end":33,"text":"children"},{"field":"abstract","start":18,"end":26,"text":"children"}],"words":[{"field":"abstract","start":47,"end":54,"text":"inhaler","weight":0.4}],"similar":["12345"]}},{"ui":"D019819","name":"Budesonide","score":0.9,"major":false,"qualifiers":[],"evidence":{"matches":[{"field":"title","start":0,"end":10,"text":"Budesonide"}],"words":[{"field":"abstract","start":47,"end":54,"text":"inhaler","weight":0.4}],"similar":["12345"]}},{"ui":"D002648","name":"Child","score":0.8,"major":false,"qualifiers":[],"evidence":{"matches":[{"field":"title","start":25,"end":33,"text":"children"},{"field":"abstract","start":18,"end":26,"text":"children"}],"words":[{"field":"abstract","start":47,"end":54,"text":"inhaler","weight":0.4}],"similar":["12345"]}},{"ui":"D011014","name":"Pneumonia","score":0.2,"major":false,"qualifiers":[],"evidence":{"matches":[{"field":"abstract","start":65,"end":74,"text":"pneumonia"}],"words":[{"field":"abstract","start":47,"end":54,"text":"inhaler","weight":0.4}],"similar":["12345"]}}],"publication_types":["Review"],"mesh_year":2024}');
INSERT INTO "records" VALUES(2,X'83A776657273696F6E01A86369746174696F6E8AA26964A3313032A57469746C65B54D616C61726961206E65617220746865206C616B65A86162737472616374D9204E657473207765726520636F756E74656420696E206561636820686F7573652EA76A6F75726E616CC0A479656172C0A6736F75726365C0AF696E646578696E675F6D6574686F64C0B17075626C69636174696F6E5F7479706573C0A868656164696E677390A86F726967696E616CC0A86F726967696E616C82A6666F726D6174A3726973A474657874D957545920202D204A4F55520A544920202D204D616C61726961206E65617220746865206C616B650A414220202D204E657473207765726520636F756E74656420696E206561636820686F7573652E0A414E20202D20313032','{"headings":[{"ui":"D008288","name":"Malaria","score":0.55,"major":true,"qualifiers":[{"name":"epidemiology","score":0.7,"major":true}],"evidence":{"matches":[{"field":"title","start":0,"end":7,"text":"Malaria"}],"words":[],"similar":["12345"]}}],"publication_types":[],"mesh_year":2024}');
INSERT INTO "records" VALUES(3,X'83A776657273696F6E01A86369746174696F6E8AA26964A3313033A57469746C65AE417374686D6120617420776F726BA86162737472616374BE42616B65727320776572652061736B65642061626F757420666C6F75722EA76A6F75726E616CC0A479656172C0A6736F75726365C0AF696E646578696E675F6D6574686F64C0B17075626C69636174696F6E5F7479706573C0A868656164696E677390A86F726967696E616CC0A86F726967696E616C82A6666F726D6174A3726973A474657874D94E545920202D204A4F55520A544920202D20417374686D6120617420776F726B0A414220202D2042616B65727320776572652061736B65642061626F757420666C6F75722E0A414E20202D20313033',NULL);
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    title TEXT NOT NULL,
    certainty REAL,
    status TEXT NOT NULL DEFAULT 'new',
    review TEXT NOT NULL DEFAULT '{"revision": 0}'
);
INSERT INTO "reviews" VALUES(1,1,'Budesonide for asthma in children',0.9258,'finished','{"revision":1,"decisions":[{"ui":"D001249","name":"Asthma","accepted":true,"major":true,"qualifiers":[{"name":"drug therapy","major":true}]},{"ui":"D006801","name":"Humans","accepted":false,"major":false,"qualifiers":[]}],"publication_types":["Review"],"finished":true}');
INSERT INTO "reviews" VALUES(2,1,'Malaria near the lake',0.7097,'begun','{"revision":1,"decisions":[{"ui":"D008288","name":"Malaria","accepted":true,"major":false,"qualifiers":[]}],"publication_types":[],"finished":false}');
INSERT INTO "reviews" VALUES(3,1,'Asthma at work',0.9848,'new','{"revision": 0}');
CREATE INDEX reviews_by_file ON reviews (file, status, certainty);
CREATE INDEX reviews_unscored ON reviews (id) WHERE certainty IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('files',1);
INSERT INTO "sqlite_sequence" VALUES('reviews',3);
COMMIT;
