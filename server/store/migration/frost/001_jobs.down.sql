DROP TABLE jobs;
DROP TABLE datasets;
DROP TABLE installation;
