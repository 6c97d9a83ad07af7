-- name: delay-by-airline
SELECT name, count(*), avg(arr_delay), count(*) FILTER (WHERE dep_time IS NULL) AS cancelled
FROM flights JOIN airlines USING (carrier) GROUP BY name ORDER BY name;

-- name: delay-percentiles
SELECT origin, month, percentile_cont(0.9) WITHIN GROUP (ORDER BY dep_delay) FROM flights GROUP BY origin, month ORDER BY origin, month;

-- name: weather-and-delay
SELECT CASE WHEN visib < 2 THEN 'fog' WHEN precip > 0 THEN 'rain' WHEN wind_speed > 20 THEN 'wind' ELSE 'fair' END AS sky,
  count(*), avg(dep_delay)
FROM flights f JOIN weather w ON w.origin = f.origin AND w.time_hour = f.time_hour GROUP BY 1 ORDER BY 1;

-- name: busiest-routes
SELECT origin, a.name, count(*) AS flights, count(DISTINCT carrier) AS carriers
FROM flights LEFT JOIN airports a ON a.faa = dest GROUP BY origin, dest, a.name ORDER BY flights DESC, origin, dest LIMIT 15;

-- name: knock-on-delay
SELECT previous > 30 AS followed_a_delay, count(*), avg(dep_delay) FROM (
  SELECT dep_delay, lag(dep_delay) OVER (PARTITION BY tailnum ORDER BY time_hour, minute, flight, dest) AS previous
  FROM flights WHERE tailnum IS NOT NULL) f
GROUP BY 1 ORDER BY 1;

-- name: weekly-moving-average
SELECT date, avg(flights) OVER (ORDER BY date ROWS 6 PRECEDING)
FROM (SELECT CAST(time_hour AS DATE) AS date, count(*) AS flights FROM flights GROUP BY 1) d ORDER BY date;

-- name: fleet-age
SELECT manufacturer, avg(f.year - p.year) AS age, sum(CAST(distance AS BIGINT) * seats) AS seat_miles
FROM flights f JOIN planes p USING (tailnum) GROUP BY manufacturer HAVING count(*) > 100 ORDER BY seat_miles DESC;

-- name: slower-than-usual
SELECT carrier, count(*) FROM flights f
WHERE air_time > (SELECT 1.25 * avg(air_time) FROM flights g WHERE g.origin = f.origin AND g.dest = f.dest)
GROUP BY carrier ORDER BY carrier;

-- name: hour-and-weekday
SELECT extract(dow FROM time_hour) AS weekday, hour, count(*), stddev_samp(dep_delay) FROM flights GROUP BY 1, 2 ORDER BY 1, 2;

-- name: planes-with-two-carriers
SELECT tailnum, min(carrier), max(carrier), count(*) FROM flights
WHERE tailnum IS NOT NULL GROUP BY tailnum HAVING count(DISTINCT carrier) > 1 ORDER BY tailnum;
