SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.bodies (
    message bigint NOT NULL,
    content text NOT NULL,
    reasoning text NOT NULL
);
CREATE TABLE public.conversations (
    pk bigint NOT NULL,
    id text NOT NULL,
    owner text NOT NULL,
    title text NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    last_seq integer NOT NULL,
    length integer NOT NULL,
    revision integer NOT NULL,
    kept integer NOT NULL,
    source_key text,
    source_state text
);
CREATE SEQUENCE public.conversations_pk_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.conversations_pk_seq OWNED BY public.conversations.pk;
CREATE TABLE public.draft_pieces (
    draft text NOT NULL,
    start integer NOT NULL,
    pieces json NOT NULL
);
CREATE TABLE public.drafts (
    id text NOT NULL,
    conversation bigint NOT NULL,
    saved integer NOT NULL,
    beat integer NOT NULL
);
CREATE TABLE public.messages (
    pk bigint NOT NULL,
    id text NOT NULL,
    conversation bigint NOT NULL,
    seq integer NOT NULL,
    parent_seq integer NOT NULL,
    cut integer NOT NULL,
    "position" integer NOT NULL,
    turn integer NOT NULL,
    reach bigint NOT NULL,
    created_at bigint NOT NULL,
    role text NOT NULL,
    status text NOT NULL,
    reason text,
    client_id text
);
CREATE SEQUENCE public.messages_pk_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.messages_pk_seq OWNED BY public.messages.pk;
CREATE TABLE public.search (
    rowid bigint NOT NULL,
    terms tsvector NOT NULL
);
CREATE TABLE public.steadychat_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.summaries (
    pk bigint NOT NULL,
    conversation bigint NOT NULL,
    message bigint NOT NULL,
    reach bigint NOT NULL,
    text text NOT NULL
);
CREATE SEQUENCE public.summaries_pk_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.summaries_pk_seq OWNED BY public.summaries.pk;
ALTER TABLE ONLY public.conversations ALTER COLUMN pk SET DEFAULT nextval('public.conversations_pk_seq'::regclass);
ALTER TABLE ONLY public.messages ALTER COLUMN pk SET DEFAULT nextval('public.messages_pk_seq'::regclass);
ALTER TABLE ONLY public.summaries ALTER COLUMN pk SET DEFAULT nextval('public.summaries_pk_seq'::regclass);
INSERT INTO public.bodies VALUES (1, 'Where is the key?', '');
INSERT INTO public.bodies VALUES (2, 'I don''t know. 北京大学', 'Let me think.');
INSERT INTO public.bodies VALUES (3, 'Look again.', '');
INSERT INTO public.bodies VALUES (4, 'Under the mat', '');
INSERT INTO public.bodies VALUES (5, 'Try the e-mail.', '');
INSERT INTO public.bodies VALUES (6, 'Bob''s key', '');
INSERT INTO public.conversations VALUES (1, 'a1', 'ann', 'Le Café', 1798901356566853, 1798901356588956, 5, 3, 1, 2, 'chatgpt:1', 'abc 0:0');
INSERT INTO public.conversations VALUES (2, 'b1', 'bob', 'Bob''s key', 1798901356593305, 1798901356594061, 1, 1, 0, 0, NULL, NULL);
INSERT INTO public.conversations VALUES (3, 'a2', 'ann', '', 1798901356595393, 1798901356595393, 0, 0, 0, 0, NULL, NULL);
INSERT INTO public.draft_pieces VALUES ('1a2d6e0582e2abe84a88d8676', 0, '[["reasoning", "Hm."], ["text", "Half a "], ["text", "reply"]]');
INSERT INTO public.drafts VALUES ('1a2d6e0582e2abe84a88d8676', 1, 3, 1);
INSERT INTO public.messages VALUES (1, '1a2d6e05821894ed287fe6f2d', 1, 1, 0, 0, 1, 1, 33, 1798901356573226, 'user', 'complete', NULL, 'first');
INSERT INTO public.messages VALUES (2, '1a2d6e058257d5d93d8d0db67', 1, 2, 1, 0, 2, 1, 75, 1798901356580727, 'assistant', 'complete', NULL, NULL);
INSERT INTO public.messages VALUES (3, '1a2d6e0582584f4dfdaec48b1', 1, 3, 2, 3, 3, 2, 102, 1798901356580727, 'user', 'complete', NULL, NULL);
INSERT INTO public.messages VALUES (4, '1a2d6e05825ca63db4a0f2e34', 1, 4, 3, 3, 4, 2, 131, 1798901356580727, 'assistant', 'failed', 'The model broke off.', NULL);
INSERT INTO public.messages VALUES (5, '1a2d6e0582d6864f889471096', 1, 5, 2, 0, 3, 2, 106, 1798901356588956, 'user', 'complete', NULL, NULL);
INSERT INTO public.messages VALUES (6, '1a2d6e05832016eb2c0785c60', 2, 1, 0, 0, 1, 1, 25, 1798901356594061, 'user', 'complete', NULL, NULL);
INSERT INTO public.search VALUES (1, '''_c1'' ''_o49915e0d7d4b'' ''is'' ''key'' ''the'' ''where''');
INSERT INTO public.search VALUES (2, '''_c1'' ''_o49915e0d7d4b'' ''don'' ''i'' ''know'' ''t'' ''京'' ''京大'' ''北'' ''北京'' ''大'' ''大学'' ''学''');
INSERT INTO public.search VALUES (3, '''_c1'' ''_o49915e0d7d4b'' ''again'' ''look''');
INSERT INTO public.search VALUES (4, '''_c1'' ''_o49915e0d7d4b'' ''mat'' ''the'' ''under''');
INSERT INTO public.search VALUES (5, '''_c1'' ''_o49915e0d7d4b'' ''e'' ''mail'' ''the'' ''try''');
INSERT INTO public.search VALUES (6, '''_c2'' ''_o81b637d8fcd2'' ''bob'' ''key'' ''s''');
INSERT INTO public.steadychat_version VALUES ('0001');
INSERT INTO public.summaries VALUES (1, 1, 2, 75, 'A key is lost.');
SELECT pg_catalog.setval('public.conversations_pk_seq', 3, true);
SELECT pg_catalog.setval('public.messages_pk_seq', 6, true);
SELECT pg_catalog.setval('public.summaries_pk_seq', 1, true);
ALTER TABLE ONLY public.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (message);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_id_key UNIQUE (id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (pk);
ALTER TABLE ONLY public.draft_pieces
    ADD CONSTRAINT draft_pieces_pkey PRIMARY KEY (draft, start);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_conversation_key UNIQUE (conversation);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_id_key UNIQUE (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (pk);
ALTER TABLE ONLY public.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY public.steadychat_version
    ADD CONSTRAINT steadychat_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (pk);
CREATE INDEX conversations_by_activity ON public.conversations USING btree (owner, updated_at, pk);
CREATE UNIQUE INDEX conversations_by_source ON public.conversations USING btree (owner, source_key);
CREATE INDEX cuts_by_parent ON public.messages USING btree (conversation, parent_seq) WHERE (cut = seq);
CREATE INDEX ix_summaries_message ON public.summaries USING btree (message);
CREATE INDEX messages_by_client ON public.messages USING btree (conversation, client_id) WHERE (client_id IS NOT NULL);
CREATE UNIQUE INDEX messages_in_order ON public.messages USING btree (conversation, cut, seq);
CREATE INDEX questions_in_order ON public.messages USING btree (conversation, turn) WHERE ((cut = 0) AND (role = 'user'::text));
CREATE INDEX search_by_term ON public.search USING gin (terms);
CREATE INDEX set_aside_by_seq ON public.messages USING btree (conversation, seq) WHERE (cut <> 0);
CREATE INDEX summaries_by_reach ON public.summaries USING btree (conversation, reach);
ALTER TABLE ONLY public.bodies
    ADD CONSTRAINT bodies_message_fkey FOREIGN KEY (message) REFERENCES public.messages(pk) ON DELETE CASCADE;
ALTER TABLE ONLY public.draft_pieces
    ADD CONSTRAINT draft_pieces_draft_fkey FOREIGN KEY (draft) REFERENCES public.drafts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT drafts_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(pk) ON DELETE CASCADE;
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(pk) ON DELETE CASCADE;
ALTER TABLE ONLY public.search
    ADD CONSTRAINT search_rowid_fkey FOREIGN KEY (rowid) REFERENCES public.messages(pk) ON DELETE CASCADE;
ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_conversation_fkey FOREIGN KEY (conversation) REFERENCES public.conversations(pk) ON DELETE CASCADE;
ALTER TABLE ONLY public.summaries
    ADD CONSTRAINT summaries_message_fkey FOREIGN KEY (message) REFERENCES public.messages(pk) ON DELETE CASCADE;
