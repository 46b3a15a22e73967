-- What the first release stored for the exports in first_release.py, without the search terms.
CREATE TABLE steadychat_version ( version_num VARCHAR(32) NOT NULL, CONSTRAINT steadychat_version_pkc PRIMARY KEY (version_num) );
INSERT INTO steadychat_version VALUES ('0001');
CREATE TABLE conversations ( pk INTEGER NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, title TEXT NOT NULL, created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL, last_seq INTEGER NOT NULL, length INTEGER NOT NULL, revision INTEGER NOT NULL, kept INTEGER NOT NULL, source_key TEXT, source_state TEXT, PRIMARY KEY (pk), UNIQUE (id) );
INSERT INTO conversations VALUES (1, '7c9f33f6353ab7160d98', 'local', 'Q', 1798901483570972, 1798901483571937, 3, 3, 0, 0, 'chatgpt:joined', 'a0ba6952df832578f1042c73052f1532 3:0');
INSERT INTO conversations VALUES (2, '7748e076b19d7a5aef24', 'local', 'Q', 1798901483575976, 1798901483576277, 2, 2, 0, 0, 'chatgpt:old', 'f78c9305121007c4ad8c3de7f388c6fe 2:0');
INSERT INTO conversations VALUES (3, '3883e442dbd78ae3c980', 'local', 'Q', 1798901483577744, 1798901483578015, 3, 3, 0, 0, 'chatgpt:report', '396c2f0d8cc651afcae297cb3980edf3 3:0');
INSERT INTO conversations VALUES (4, '012cf660f685840637cd', 'local', 'Q', 1798901483579426, 1798901483579671, 2, 2, 0, 0, 'claude:one', '705c3a077cd9c9a68869f4d11309ea9d 2:0');
INSERT INTO conversations VALUES (5, '129e8c4e08efb02169ae', 'local', 'Q', 1798901483580987, 1798901483581232, 2, 2, 0, 0, 'content:084b47568a61a28fe1c2fc60aa9d4285:1', '084b47568a61a28fe1c2fc60aa9d4285 2:0');
CREATE UNIQUE INDEX conversations_by_source ON conversations (owner, source_key);
CREATE INDEX conversations_by_activity ON conversations (owner, updated_at, pk);
CREATE TABLE messages ( pk INTEGER NOT NULL, id TEXT NOT NULL, conversation INTEGER NOT NULL, seq INTEGER NOT NULL, parent_seq INTEGER NOT NULL, cut INTEGER NOT NULL, position INTEGER NOT NULL, turn INTEGER NOT NULL, reach BIGINT NOT NULL, created_at BIGINT NOT NULL, role TEXT NOT NULL, status TEXT NOT NULL, reason TEXT, client_id TEXT, PRIMARY KEY (pk), UNIQUE (id), FOREIGN KEY(conversation) REFERENCES conversations (pk) ON DELETE CASCADE );
INSERT INTO messages VALUES (1, '1a2d6e24834a567dd58b13e5f', 1, 1, 0, 0, 1, 1, 17, 1798901483571937, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (2, '1a2d6e24834c8c3bf009ed92e', 1, 2, 1, 0, 2, 1, 38, 1798901483571937, 'assistant', 'complete', NULL, NULL);
INSERT INTO messages VALUES (3, '1a2d6e24834fcd02a9cd3177f', 1, 3, 2, 0, 3, 1, 62, 1798901483571937, 'assistant', 'complete', NULL, NULL);
INSERT INTO messages VALUES (4, '1a2d6e24838fe49eab94dc1a8', 2, 1, 0, 0, 1, 1, 17, 1798901483576277, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (5, '1a2d6e24838d42b7d38d9ae84', 2, 2, 1, 0, 2, 1, 51, 1798901483576277, 'assistant', 'complete', NULL, NULL);
INSERT INTO messages VALUES (6, '1a2d6e2483ab7c8f14c7a644c', 3, 1, 0, 0, 1, 1, 17, 1798901483578015, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (7, '1a2d6e2483afcc1c092bc9dfd', 3, 2, 1, 0, 2, 2, 35, 1798901483578015, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (8, '1a2d6e2483ac7f574d1c0d5c9', 3, 3, 2, 0, 3, 2, 53, 1798901483578015, 'assistant', 'complete', NULL, NULL);
INSERT INTO messages VALUES (9, '1a2d6e2483b830b3fabef032b', 4, 1, 0, 0, 1, 1, 17, 1798901483579671, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (10, '1a2d6e2483bfbd89f7dcf2e12', 4, 2, 1, 0, 2, 1, 38, 1798901483579671, 'assistant', 'complete', NULL, NULL);
INSERT INTO messages VALUES (11, '1a2d6e2483d148cf579b4588a', 5, 1, 0, 0, 1, 1, 17, 1798901483581232, 'user', 'complete', NULL, NULL);
INSERT INTO messages VALUES (12, '1a2d6e2483d2e92b7e149d179', 5, 2, 1, 0, 2, 1, 38, 1798901483581232, 'assistant', 'complete', NULL, NULL);
CREATE UNIQUE INDEX messages_in_order ON messages (conversation, cut, seq);
CREATE INDEX questions_in_order ON messages (conversation, turn) WHERE cut = 0 AND role = 'user';
CREATE INDEX cuts_by_parent ON messages (conversation, parent_seq) WHERE cut = seq;
CREATE INDEX set_aside_by_seq ON messages (conversation, seq) WHERE cut <> 0;
CREATE INDEX messages_by_client ON messages (conversation, client_id) WHERE client_id IS NOT NULL;
CREATE TABLE bodies ( message INTEGER NOT NULL, content TEXT NOT NULL, reasoning TEXT NOT NULL, PRIMARY KEY (message), FOREIGN KEY(message) REFERENCES messages (pk) ON DELETE CASCADE );
INSERT INTO bodies VALUES (1, 'Q', '');
INSERT INTO bodies VALUES (2, '```
x', '');
INSERT INTO bodies VALUES (3, ' = 1
```', '');
INSERT INTO bodies VALUES (4, 'Q', '');
INSERT INTO bodies VALUES (5, ':::writing{}
A
:::', '');
INSERT INTO bodies VALUES (6, 'Q', '');
INSERT INTO bodies VALUES (7, 'Q2', '');
INSERT INTO bodies VALUES (8, 'A2', '');
INSERT INTO bodies VALUES (9, 'Q', '');
INSERT INTO bodies VALUES (10, 'Calm.', '');
INSERT INTO bodies VALUES (11, 'Q', '');
INSERT INTO bodies VALUES (12, 'No id', '');
CREATE TABLE drafts ( id TEXT NOT NULL, conversation INTEGER NOT NULL, saved INTEGER NOT NULL, beat INTEGER NOT NULL, PRIMARY KEY (id), UNIQUE (conversation), FOREIGN KEY(conversation) REFERENCES conversations (pk) ON DELETE CASCADE );
CREATE TABLE draft_pieces ( draft TEXT NOT NULL, start INTEGER NOT NULL, pieces JSON NOT NULL, PRIMARY KEY (draft, start), FOREIGN KEY(draft) REFERENCES drafts (id) ON DELETE CASCADE );
CREATE TABLE summaries ( pk INTEGER NOT NULL, conversation INTEGER NOT NULL, message INTEGER NOT NULL, reach BIGINT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (pk), FOREIGN KEY(conversation) REFERENCES conversations (pk) ON DELETE CASCADE, FOREIGN KEY(message) REFERENCES messages (pk) ON DELETE CASCADE );
CREATE INDEX ix_summaries_message ON summaries (message);
CREATE INDEX summaries_by_reach ON summaries (conversation, reach);
CREATE VIRTUAL TABLE search USING fts5(terms, detail=none, columnsize=0, tokenize="ascii tokenchars '_'");
CREATE TRIGGER search_follows_messages AFTER DELETE ON messages BEGIN DELETE FROM search WHERE rowid = old.pk; END;
