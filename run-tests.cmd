@echo off
rem Installs meshtag with every extra in .venv, and runs the tests. CONTRIBUTING.md gives the arguments.
setlocal
set "python=py -3"
%python% -c "" >nul 2>nul || set "python=python"
%python% -c "" >nul 2>nul || goto missing
%python% "%~dp0scripts\launch.py" pytest %*
exit /b %errorlevel%
:missing
echo meshtag: this needs Python 3.11 or later, from https://www.python.org/downloads/ 1>&2
exit /b 1
