@echo off
rem Runs meshtag from this clone, with the arguments given. The first call installs it in .venv.
setlocal
set "python=py -3"
%python% -c "" >nul 2>nul || set "python=python"
%python% -c "" >nul 2>nul || goto missing
%python% "%~dp0scripts\launch.py" meshtag %*
exit /b %errorlevel%
:missing
echo meshtag: this needs Python 3.11 or later, from https://www.python.org/downloads/ 1>&2
exit /b 1
