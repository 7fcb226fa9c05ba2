--
-- PostgreSQL database dump
--

\restrict key

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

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

--
-- Name: sales; Type: SCHEMA; Schema: -; Owner: postgres
--

CREATE SCHEMA sales;


ALTER SCHEMA sales OWNER TO postgres;

--
-- Name: cost; Type: DOMAIN; Schema: public; Owner: postgres
--

CREATE DOMAIN public.cost AS numeric(8,2)
	CONSTRAINT cost_check CHECK ((VALUE >= (0)::numeric));


ALTER DOMAIN public.cost OWNER TO postgres;

--
-- Name: mood; Type: TYPE; Schema: public; Owner: postgres
--

CREATE TYPE public.mood AS ENUM (
    'sad',
    'ok',
    'happy'
);


ALTER TYPE public.mood OWNER TO postgres;

--
-- Name: touch(); Type: FUNCTION; Schema: public; Owner: postgres
--

CREATE FUNCTION public.touch() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN DELETE FROM totals; RETURN NEW; END; $$;


ALTER FUNCTION public.touch() OWNER TO postgres;

--
-- Name: tickets; Type: SEQUENCE; Schema: public; Owner: postgres
--

CREATE SEQUENCE public.tickets
    START WITH 100
    INCREMENT BY 10
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.tickets OWNER TO postgres;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: customer; Type: TABLE; Schema: public; Owner: postgres
--

CREATE TABLE public.customer (
    id integer NOT NULL,
    name character varying(40) NOT NULL,
    feeling public.mood DEFAULT 'ok'::public.mood,
    active boolean DEFAULT true,
    ticket bigint DEFAULT nextval('public.tickets'::regclass),
    photo bytea,
    tags text[],
    seen timestamp(3) with time zone
);


ALTER TABLE public.customer OWNER TO postgres;

--
-- Name: TABLE customer; Type: COMMENT; Schema: public; Owner: postgres
--

COMMENT ON TABLE public.customer IS 'People; mostly';


--
-- Name: customer_id_seq; Type: SEQUENCE; Schema: public; Owner: postgres
--

CREATE SEQUENCE public.customer_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.customer_id_seq OWNER TO postgres;

--
-- Name: customer_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: postgres
--

ALTER SEQUENCE public.customer_id_seq OWNED BY public.customer.id;


--
-- Name: Order; Type: TABLE; Schema: sales; Owner: postgres
--

CREATE TABLE sales."Order" (
    id integer NOT NULL,
    customer_id integer,
    quantity integer,
    price public.cost,
    rate numeric,
    weight real,
    total numeric(10,2) GENERATED ALWAYS AS (((quantity)::numeric * (price)::numeric)) STORED,
    placed date,
    wait interval,
    paid money
);


ALTER TABLE sales."Order" OWNER TO postgres;

--
-- Name: halves; Type: VIEW; Schema: public; Owner: postgres
--

CREATE VIEW public.halves AS
 SELECT c.name,
    (o.quantity / 2) AS half,
    round(((o.quantity)::numeric * o.rate), 4) AS worth
   FROM (public.customer c
     JOIN sales."Order" o ON ((o.customer_id = c.id)))
  WHERE ((c.name)::text = ANY ((ARRAY['x'::character varying, 'O''Brien; C:\new'::character varying])::text[]));


ALTER TABLE public.halves OWNER TO postgres;

--
-- Name: totals; Type: TABLE; Schema: public; Owner: postgres
--

CREATE TABLE public.totals (
    customer_id integer,
    amount numeric,
    note text DEFAULT 'none'::text
);


ALTER TABLE public.totals OWNER TO postgres;

--
-- Name: Order_id_seq; Type: SEQUENCE; Schema: sales; Owner: postgres
--

ALTER TABLE sales."Order" ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME sales."Order_id_seq"
    START WITH 5
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: customer id; Type: DEFAULT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.customer ALTER COLUMN id SET DEFAULT nextval('public.customer_id_seq'::regclass);


--
-- Data for Name: customer; Type: TABLE DATA; Schema: public; Owner: postgres
--

INSERT INTO public.customer VALUES (1, 'O''Brien; C:\new', 'ok', true, 100, '\x00ff27', '{a,"b c"}', '2024-03-01 08:00:00.5+00');
INSERT INTO public.customer VALUES (2, 'tab	here
Zoë', 'ok', true, 110, NULL, '{x,"y z"}', NULL);
INSERT INTO public.customer VALUES (4, '', 'ok', NULL, 130, NULL, NULL, NULL);
INSERT INTO public.customer VALUES (3, 'it''sX', 'happy', false, 143, NULL, NULL, NULL);
INSERT INTO public.customer VALUES (7, 'last', 'ok', true, 160, NULL, NULL, NULL);


--
-- Data for Name: totals; Type: TABLE DATA; Schema: public; Owner: postgres
--

INSERT INTO public.totals VALUES (2, 30.00, 'none');
INSERT INTO public.totals VALUES (1, 3.03, 'none');
INSERT INTO public.totals VALUES (4, 0, 'none');
INSERT INTO public.totals VALUES (7, 0, 'none');


--
-- Data for Name: Order; Type: TABLE DATA; Schema: sales; Owner: postgres
--

INSERT INTO sales."Order" OVERRIDING SYSTEM VALUE VALUES (5, 1, 3, 1.01, 0.123456789012345678901, 0.1, DEFAULT, '2024-01-31', '1 mon -2 days +03:00:00', '$1,234.50');
INSERT INTO sales."Order" OVERRIDING SYSTEM VALUE VALUES (6, 2, 3, 10.00, 13271604819.1125, 0.001, DEFAULT, '2024-02-01', NULL, NULL);


--
-- Name: customer_id_seq; Type: SEQUENCE SET; Schema: public; Owner: postgres
--

SELECT pg_catalog.setval('public.customer_id_seq', 7, true);


--
-- Name: tickets; Type: SEQUENCE SET; Schema: public; Owner: postgres
--

SELECT pg_catalog.setval('public.tickets', 160, true);


--
-- Name: Order_id_seq; Type: SEQUENCE SET; Schema: sales; Owner: postgres
--

SELECT pg_catalog.setval('sales."Order_id_seq"', 7, true);


--
-- Name: customer customer_name_key; Type: CONSTRAINT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.customer
    ADD CONSTRAINT customer_name_key UNIQUE (name);


--
-- Name: customer customer_pkey; Type: CONSTRAINT; Schema: public; Owner: postgres
--

ALTER TABLE ONLY public.customer
    ADD CONSTRAINT customer_pkey PRIMARY KEY (id);


--
-- Name: Order Order_pkey; Type: CONSTRAINT; Schema: sales; Owner: postgres
--

ALTER TABLE ONLY sales."Order"
    ADD CONSTRAINT "Order_pkey" PRIMARY KEY (id);


--
-- Name: totals_customer_id_idx; Type: INDEX; Schema: public; Owner: postgres
--

CREATE UNIQUE INDEX totals_customer_id_idx ON public.totals USING btree (customer_id);


--
-- Name: customer touched; Type: TRIGGER; Schema: public; Owner: postgres
--

CREATE TRIGGER touched AFTER INSERT ON public.customer FOR EACH ROW EXECUTE FUNCTION public.touch();


--
-- Name: Order buyer; Type: FK CONSTRAINT; Schema: sales; Owner: postgres
--

ALTER TABLE ONLY sales."Order"
    ADD CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES public.customer(id);


--
-- PostgreSQL database dump complete
--

\unrestrict key

