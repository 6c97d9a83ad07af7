CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, budget DECIMAL(8, 2)) DISTRIBUTED BY (id);
INSERT INTO teams VALUES (1, 'Ants', 'Oslo', 100.5), (2, 'Bees', 'Oslo', 80), (3, 'Cats', 'Rome', NULL), (4, 'Dogs', NULL, 20.25);

CREATE TABLE players (id INTEGER PRIMARY KEY, team INTEGER, name TEXT, goals INTEGER, joined DATE);
INSERT INTO players VALUES
  (1, 1, 'ada', 5, '2020-01-31'),
  (2, 1, 'bo', 5, '2020-02-29'),
  (3, 1, 'cy', 0, '2021-07-01'),
  (4, 2, 'di', 9, '2020-02-01'),
  (5, 2, 'ed', NULL, NULL),
  (6, 3, 'flo', 2, '2022-12-31'),
  (7, NULL, 'gus', 7, '2020-03-15');

CREATE TABLE awards (id BIGINT, prize TEXT) DISTRIBUTED REPLICATED;
INSERT INTO awards VALUES (1, 'cup'), (1, 'shield'), (3, 'cup'), (9, 'plate'), (NULL, 'spoon');

CREATE TABLE nothing_yet (id INTEGER, note TEXT);
