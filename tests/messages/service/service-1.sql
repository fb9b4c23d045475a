-- A stored service of format 1. Every later release must open it, so it is never regenerated.
PRAGMA application_id = 1685082998;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE accounts (name TEXT PRIMARY KEY, custodian TEXT) WITHOUT ROWID;
INSERT INTO "accounts" VALUES('ada',NULL);
INSERT INTO "accounts" VALUES('bo','kim');
INSERT INTO "accounts" VALUES('kim',NULL);
CREATE TABLE bookmarks (
        conversation TEXT, account TEXT, seq INTEGER, PRIMARY KEY (conversation, account)
    ) WITHOUT ROWID;
INSERT INTO "bookmarks" VALUES('team','bo',0);
CREATE TABLE conversations (name TEXT PRIMARY KEY, is_group INTEGER) WITHOUT ROWID;
INSERT INTO "conversations" VALUES('team',1);
CREATE TABLE events (
        account TEXT, id INTEGER, type TEXT, at_ms INTEGER,
        conversation TEXT, seq INTEGER, status TEXT,
        PRIMARY KEY (account, id)
    ) WITHOUT ROWID;
INSERT INTO "events" VALUES('ada',1,'message_status',1000000,'team',0,'read');
INSERT INTO "events" VALUES('bo',1,'message',1000000,'team',0,NULL);
INSERT INTO "events" VALUES('bo',2,'message',1000000,'team',1,NULL);
INSERT INTO "events" VALUES('bo',3,'message',1000000,'team',2,NULL);
INSERT INTO "events" VALUES('bo',4,'message_deleted',1000000,'team',1,NULL);
INSERT INTO "events" VALUES('bo',5,'message',1000000,'team',3,NULL);
CREATE TABLE handoffs (
        account TEXT, id INTEGER, attempts INTEGER DEFAULT 0, due_ms INTEGER,
        PRIMARY KEY (account, id)
    ) WITHOUT ROWID;
INSERT INTO "handoffs" VALUES('ada',1,0,1000000);
INSERT INTO "handoffs" VALUES('bo',1,0,1000000);
INSERT INTO "handoffs" VALUES('bo',2,0,1000000);
INSERT INTO "handoffs" VALUES('bo',3,0,1000000);
INSERT INTO "handoffs" VALUES('bo',4,0,1000000);
INSERT INTO "handoffs" VALUES('bo',5,0,1000000);
CREATE TABLE members (
        conversation TEXT, account TEXT, PRIMARY KEY (conversation, account)
    ) WITHOUT ROWID;
INSERT INTO "members" VALUES('team','ada');
INSERT INTO "members" VALUES('team','bo');
CREATE TABLE messages (
        conversation TEXT, seq INTEGER, sender TEXT, key TEXT, digest BLOB,
        sent_at_ms INTEGER, delivered_at_ms INTEGER, read_at_ms INTEGER,
        folded_into TEXT, folds TEXT, body TEXT,
        UNIQUE (conversation, seq), UNIQUE (sender, key)
    );
INSERT INTO "messages" VALUES('team',0,'ada','k0',X'12A02D1F157C5B7E5FEB528931C15BF287250E41D0889AE240A5AA05374346A7',1000000,1000000,1000000,NULL,'','read');
INSERT INTO "messages" VALUES('team',1,'ada','k1',X'79B1BB85FD3D8F085D501C071A2884975B388F1FD8B098F44FECAF4CB46C96A7',1000000,NULL,NULL,NULL,'',NULL);
INSERT INTO "messages" VALUES('team',2,'ada','k2',X'A71474C83F061EDF8C5757437E83A7B76027694828EC44817DA198527B2B5350',1000000,NULL,NULL,'003','','folded');
INSERT INTO "messages" VALUES('team',3,'ada','k3',X'3645E7809020119D2619CD5D9518AB1F55CC4F7ACE168BD1F1D3A33286607464',1000000,NULL,NULL,NULL,'002','bundle');
CREATE TABLE recipients (
        conversation TEXT, seq INTEGER, account TEXT,
        handed_at_ms INTEGER, delivered_at_ms INTEGER, read_at_ms INTEGER, device TEXT,
        deleted INTEGER DEFAULT 0, folded INTEGER DEFAULT 0,
        PRIMARY KEY (conversation, seq, account)
    ) WITHOUT ROWID;
INSERT INTO "recipients" VALUES('team',0,'bo',NULL,1000000,1000000,'phone',0,0);
INSERT INTO "recipients" VALUES('team',1,'bo',NULL,NULL,NULL,NULL,1,0);
INSERT INTO "recipients" VALUES('team',2,'bo',NULL,NULL,NULL,NULL,0,1);
INSERT INTO "recipients" VALUES('team',3,'bo',NULL,NULL,NULL,NULL,0,0);
CREATE INDEX memberships ON members (account);
CREATE INDEX by_sender ON messages (conversation, sender, seq);
CREATE INDEX live ON messages (conversation, sender, seq) WHERE body NOT NULL;
CREATE INDEX unmarked_delivered ON recipients (conversation, account, seq)
        WHERE delivered_at_ms IS NULL AND NOT deleted;
CREATE INDEX unmarked_read ON recipients (conversation, account, seq)
        WHERE read_at_ms IS NULL AND NOT deleted;
CREATE INDEX unread ON recipients (conversation, account, seq, read_at_ms, deleted, folded)
        WHERE read_at_ms IS NULL AND NOT deleted AND NOT folded;
CREATE INDEX by_due ON handoffs (due_ms)
    ;
COMMIT;
