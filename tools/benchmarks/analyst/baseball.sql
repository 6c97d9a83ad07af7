-- name: career-home-runs
SELECT namefirst || ' ' || namelast AS player, sum(hr) AS home_runs
FROM batting JOIN people USING (playerid) GROUP BY playerid, namefirst, namelast ORDER BY home_runs DESC, playerid LIMIT 20;

-- name: batting-champions
SELECT yearid, lgid, playerid FROM (
  SELECT yearid, lgid, playerid, rank() OVER (PARTITION BY yearid, lgid ORDER BY CAST(h AS DOUBLE PRECISION) / ab DESC) AS place
  FROM batting WHERE ab >= 400) r
WHERE place = 1 ORDER BY yearid, lgid, playerid;

-- name: payroll-and-wins
SELECT t.yearid, corr(payroll, w) FROM teams t
  JOIN (SELECT yearid, teamid, sum(salary) AS payroll FROM salaries GROUP BY yearid, teamid) s USING (yearid, teamid)
GROUP BY t.yearid ORDER BY t.yearid;

-- name: longest-teammates
SELECT a.playerid, b.playerid, count(*) AS seasons
FROM appearances a JOIN appearances b ON a.yearid = b.yearid AND a.teamid = b.teamid AND a.playerid < b.playerid
WHERE a.yearid >= 1980 GROUP BY 1, 2 ORDER BY seasons DESC, 1, 2 LIMIT 10;

-- name: stars-outside-the-hall
SELECT p.namelast, count(*) AS games FROM allstarfull s JOIN people p ON p.playerid = s.playerid
WHERE NOT EXISTS (SELECT 1 FROM halloffame h WHERE h.playerid = s.playerid AND h.inducted = 'Y')
GROUP BY p.playerid, p.namelast ORDER BY games DESC, p.playerid LIMIT 15;

-- name: ageing-curve
SELECT yearid - birthyear AS age, count(*), sum(h), sum(ab) FROM batting JOIN people USING (playerid)
WHERE ab > 100 GROUP BY 1 HAVING count(*) > 20 ORDER BY 1;

-- name: biggest-improvement
SELECT playerid, yearid, hr - previous AS gain FROM (
  SELECT playerid, yearid, sum(hr) AS hr, lag(sum(hr)) OVER (PARTITION BY playerid ORDER BY yearid) AS previous
  FROM batting GROUP BY playerid, yearid) s
WHERE previous IS NOT NULL ORDER BY gain DESC, playerid, yearid LIMIT 10;

-- name: countries-by-decade
SELECT yearid / 10 * 10 AS decade, count(DISTINCT birthcountry), count(DISTINCT playerid)
FROM appearances JOIN people USING (playerid) GROUP BY 1 ORDER BY 1;

-- name: two-way-seasons
SELECT b.yearid, b.playerid, b.hr, p.w, sum(f.e) AS errors
FROM batting b JOIN pitching p USING (playerid, yearid, stint) LEFT JOIN fielding f USING (playerid, yearid, stint)
WHERE b.hr >= 4 AND p.w >= 8 GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4;

-- name: college-earnings
SELECT name_full, sum(total) AS earned
FROM schools JOIN (SELECT DISTINCT playerid, schoolid FROM collegeplaying) c USING (schoolid)
  JOIN (SELECT playerid, sum(salary) AS total FROM salaries GROUP BY playerid) s USING (playerid)
WHERE lower(name_full) LIKE '%university%' GROUP BY name_full ORDER BY earned DESC, name_full LIMIT 10;
