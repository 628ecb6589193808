package process

import "rankyoke/core/base/abi"

func (p *Process) ErrorClass(code int, out abi.Ptr[int32]) error {
	class, err := p.codes.Class(code)
	if err == nil {
		out.Set(int32(class))
	}
	return err
}

func (p *Process) ErrorString(code int, text abi.Text, length abi.Ptr[int32]) error {
	_, err := p.codes.Class(code)
	if err == nil {
		length.Set(text.Put(p.named(p.codes.Text(code)), abi.MaxErrorString))
	}
	return err
}

func (p *Process) AddErrorClass(class abi.Ptr[int32]) error {
	class.Set(int32(p.codes.Add(abi.Undefined)))
	return nil
}

func (p *Process) AddErrorCode(class int, code abi.Ptr[int32]) error {
	class, err := p.codes.Class(class)
	if err == nil {
		code.Set(int32(p.codes.Add(class)))
	}
	return err
}

func (p *Process) AddErrorString(code int, text abi.Text) error {
	return p.codes.SetText(code, text.String())
}
