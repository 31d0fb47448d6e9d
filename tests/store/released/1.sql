PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE trials (
     number INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     started_at TEXT NOT NULL,
     first_pair INTEGER NOT NULL,
     question TEXT NOT NULL,
     environments TEXT NOT NULL
   ) STRICT;
INSERT INTO trials VALUES(1,'abcf0a0aafc3','2027-01-02T07:57:40.789Z',0,'{"baseline":{"label":"HEAD (513ee86)","tree":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","commit":"513ee869cca43fc3b3a3a670724e275b17525ab2"},"candidate":{"label":"working tree","tree":"f007c68e6622e51dcecf73ec183bf7c98af43e11","commit":"513ee869cca43fc3b3a3a670724e275b17525ab2"},"cells":{"old/old":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","old/new":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","new/old":"f007c68e6622e51dcecf73ec183bf7c98af43e11","new/new":"f007c68e6622e51dcecf73ec183bf7c98af43e11"},"testFiles":[],"command":"sh test.sh","folder":"","seed":1885278626,"repeat":1,"timeoutMs":600000,"rivals":1,"metric":null}','{"baseline":{"digest":"6648bccdeb02e301343afd6b5a5068071ea98ad10c69527e29e6044521e1b24a","parts":{"platform":{"digest":"3eb79975b70fadf1aa26a4c9af451d639f3f3384379b613107df15667a89da88","facts":{"kernel":"7.3","processor":"x86_64","system":"linux"}},"toolchain":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"dependencies":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"variables":{"digest":"457e1a014349c0bae3eeaf010f1447b6de4100ad1b7241c656f51f5edec91777","facts":{"LANG":"unset","LC_ALL":"unset","NODE_ENV":"unset","NODE_OPTIONS":"unset","TZ":"unset"}},"command":{"digest":"a05b93ab629d8885da60be72a64e7997c102fff7a0351b339e21b31876b0961f","facts":{"command":"sh test.sh","folder":"."}}}},"candidate":{"digest":"6648bccdeb02e301343afd6b5a5068071ea98ad10c69527e29e6044521e1b24a","parts":{"platform":{"digest":"3eb79975b70fadf1aa26a4c9af451d639f3f3384379b613107df15667a89da88","facts":{"kernel":"7.3","processor":"x86_64","system":"linux"}},"toolchain":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"dependencies":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"variables":{"digest":"457e1a014349c0bae3eeaf010f1447b6de4100ad1b7241c656f51f5edec91777","facts":{"LANG":"unset","LC_ALL":"unset","NODE_ENV":"unset","NODE_OPTIONS":"unset","TZ":"unset"}},"command":{"digest":"a05b93ab629d8885da60be72a64e7997c102fff7a0351b339e21b31876b0961f","facts":{"command":"sh test.sh","folder":"."}}}}}');
CREATE TABLE results (
     trial_id TEXT PRIMARY KEY REFERENCES trials (id),
     verdict TEXT NOT NULL,
     result TEXT NOT NULL
   ) STRICT;
INSERT INTO results VALUES('abcf0a0aafc3','improved','{"id":"abcf0a0aafc3","baseline":{"label":"HEAD (513ee86)","tree":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","commit":"513ee869cca43fc3b3a3a670724e275b17525ab2","fingerprint":"6648bccdeb02e301343afd6b5a5068071ea98ad10c69527e29e6044521e1b24a","environment":{"platform":{"digest":"3eb79975b70fadf1aa26a4c9af451d639f3f3384379b613107df15667a89da88","facts":{"kernel":"7.3","processor":"x86_64","system":"linux"}},"toolchain":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"dependencies":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"variables":{"digest":"457e1a014349c0bae3eeaf010f1447b6de4100ad1b7241c656f51f5edec91777","facts":{"LANG":"unset","LC_ALL":"unset","NODE_ENV":"unset","NODE_OPTIONS":"unset","TZ":"unset"}},"command":{"digest":"a05b93ab629d8885da60be72a64e7997c102fff7a0351b339e21b31876b0961f","facts":{"command":"sh test.sh","folder":"."}}}},"candidate":{"label":"working tree","tree":"f007c68e6622e51dcecf73ec183bf7c98af43e11","commit":"513ee869cca43fc3b3a3a670724e275b17525ab2","fingerprint":"6648bccdeb02e301343afd6b5a5068071ea98ad10c69527e29e6044521e1b24a","environment":{"platform":{"digest":"3eb79975b70fadf1aa26a4c9af451d639f3f3384379b613107df15667a89da88","facts":{"kernel":"7.3","processor":"x86_64","system":"linux"}},"toolchain":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"dependencies":{"digest":"d53d18c23212ea7b6300594bb89bce60218f6eff2b9d628b8cc42d3e79bbd5ab","facts":{}},"variables":{"digest":"457e1a014349c0bae3eeaf010f1447b6de4100ad1b7241c656f51f5edec91777","facts":{"LANG":"unset","LC_ALL":"unset","NODE_ENV":"unset","NODE_OPTIONS":"unset","TZ":"unset"}},"command":{"digest":"a05b93ab629d8885da60be72a64e7997c102fff7a0351b339e21b31876b0961f","facts":{"command":"sh test.sh","folder":"."}}}},"cells":{"old/old":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","old/new":"d60309896feba2b5c7dbb7d8c8b1f4720c32f251","new/old":"f007c68e6622e51dcecf73ec183bf7c98af43e11","new/new":"f007c68e6622e51dcecf73ec183bf7c98af43e11"},"testFiles":[],"command":"sh test.sh","folder":"","seed":1885278626,"repeat":1,"timeoutMs":600000,"rivals":1,"metric":null,"verdict":"improved","reason":"the command fails without this patch and passes with it","confidence":0.956873229807809,"newCode":false,"tests":{"broken":[],"edited":[],"fixed":[{"name":"sh test.sh","file":null}],"stillFailing":[],"flaky":[],"knownFailing":[],"removed":[],"passWithoutFix":[]},"pairs":6,"isolation":"mounted","grid":{"old/old":{"runs":6,"passed":0,"timedOut":0,"reused":false,"tests":null},"old/new":{"runs":6,"passed":0,"timedOut":0,"reused":false,"tests":null},"new/old":{"runs":6,"passed":6,"timedOut":0,"reused":false,"tests":null},"new/new":{"runs":6,"passed":6,"timedOut":0,"reused":false,"tests":null}},"excerpt":{"cell":"old/new","text":"checking"},"testEdit":null,"uncrossed":[],"diffSize":2,"notices":[],"kept":null,"recorded":true,"replay":null,"startedAt":"2027-01-02T07:57:40.789Z","durationMs":290}');
CREATE TABLE runs (
     number INTEGER PRIMARY KEY,
     trial_id TEXT NOT NULL REFERENCES trials (id),
     pair INTEGER NOT NULL,
     pair_seed INTEGER NOT NULL,
     cell TEXT NOT NULL,
     scope TEXT NOT NULL,
     exit_code INTEGER,
     timed_out INTEGER NOT NULL,
     passed INTEGER NOT NULL,
     duration_ms REAL NOT NULL,
     log_digest TEXT NOT NULL
   ) STRICT;
INSERT INTO runs VALUES(1,'abcf0a0aafc3',1,125167581,'old/old','null',1,0,0,10.186137999999999692,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(2,'abcf0a0aafc3',1,125167581,'new/new','null',0,0,1,7.2823130000000162453,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(3,'abcf0a0aafc3',2,1924168449,'new/new','null',0,0,1,7.4196379999999919618,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(4,'abcf0a0aafc3',2,1924168449,'old/old','null',1,0,0,8.6479510000000061609,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(5,'abcf0a0aafc3',3,738364659,'old/old','null',1,0,0,8.6810619999999971696,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(6,'abcf0a0aafc3',3,738364659,'new/new','null',0,0,1,9.4269050000000049749,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(7,'abcf0a0aafc3',4,832542848,'old/old','null',1,0,0,8.9599670000000060099,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(8,'abcf0a0aafc3',4,832542848,'new/new','null',0,0,1,9.1099710000000300169,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(9,'abcf0a0aafc3',5,1511529642,'new/new','null',0,0,1,8.2898470000000088475,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(10,'abcf0a0aafc3',5,1511529642,'old/old','null',1,0,0,7.3308150000000296131,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(11,'abcf0a0aafc3',6,1904759579,'new/new','null',0,0,1,7.3771240000000375403,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
INSERT INTO runs VALUES(12,'abcf0a0aafc3',6,1904759579,'old/old','null',1,0,0,8.797235000000000582,'1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3');
CREATE TABLE logs (digest TEXT PRIMARY KEY, gzip BLOB NOT NULL) STRICT;
INSERT INTO logs VALUES('1ecfac8e3fd191aba5e276da65addc9b68adc868bf541b49fb937c5185bc0dc3',X'1f8b08000000000000034bce484dcececc4be70200f600ebf709000000');
CREATE TABLE pairs (
     question_key TEXT NOT NULL,
     number INTEGER NOT NULL,
     seed INTEGER NOT NULL,
     trial_id TEXT NOT NULL REFERENCES trials (id),
     findings TEXT NOT NULL,
     UNIQUE (question_key, seed)
   ) STRICT;
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',0,125167581,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"selected"}]');
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',1,1924168449,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"win"}]');
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',2,738364659,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"win"}]');
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',3,832542848,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"win"}]');
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',4,1511529642,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"win"}]');
INSERT INTO pairs VALUES('d4074427ef9d797f7a79701caed23a4c6b29d3ba394b54c35e373cf94f256773',5,1904759579,'abcf0a0aafc3','[{"kind":"fixed","test":"","passesOn":"new/new","failsOn":"old/new","outcome":"win"}]');
CREATE TABLE passing_runs (run_key TEXT PRIMARY KEY, ran_at INTEGER NOT NULL, duration_ms REAL NOT NULL, gzip BLOB NOT NULL) STRICT;
INSERT INTO passing_runs VALUES('4cc828b480303dec01b73983be59a81453fe591589e93d54ca3a033d9614ea55',1798876661080,7.3771240000000375403,X'1f8b08000000000004038b8e050029bb4c0d02000000');
CREATE INDEX runs_of_trial ON runs (trial_id);
CREATE TRIGGER trials_no_update BEFORE UPDATE ON trials
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER trials_no_delete BEFORE DELETE ON trials
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER results_no_update BEFORE UPDATE ON results
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER results_no_delete BEFORE DELETE ON results
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER runs_no_update BEFORE UPDATE ON runs
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER runs_no_delete BEFORE DELETE ON runs
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER pairs_no_update BEFORE UPDATE ON pairs
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
CREATE TRIGGER pairs_no_delete BEFORE DELETE ON pairs
        BEGIN SELECT RAISE(ABORT, 'evidence is immutable'); END;
COMMIT;
PRAGMA user_version = 1;
